import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The records that hold a host's own prompts and tool descriptions, which no reader looks at. */
const BULK =
  /^\{(?:"timestamp":"[^"]+","ordinal":\d+,)?"type":"(?:api-request|world_state|turn_context)|"role":"developer"|"type":"(?:attachment|system\.message|hook\.\w+)"/;

/** With CAPTURE=1, keeps a host's transcript as a fixture, without its long texts or this machine's paths. */
export function capture(name, home, root) {
  if (!process.env.CAPTURE) return;
  const file = readdirSync(home, { recursive: true }).find((path) =>
    /(?:projects|sessions|chats|session-state|handoff-pack\/opencode)\/.*\.jsonl$/.test(path),
  );
  const shorten = (_, value) => (typeof value === "string" && value.length > 400 ? `${value.slice(0, 20)}…` : value);
  const lines = readFileSync(join(home, file), "utf8")
    .trim()
    .split("\n")
    .filter((line) => !BULK.test(line));
  const text = lines.map((line) => `${JSON.stringify(JSON.parse(line), shorten)}\n`).join("");
  mkdirSync("test/fixtures/transcripts", { recursive: true });
  writeFileSync(
    `test/fixtures/transcripts/${name}.jsonl`,
    text.replaceAll(process.cwd(), "/handoff-pack").replaceAll(root, "/project").replaceAll(home, "/home/user"),
  );
}
