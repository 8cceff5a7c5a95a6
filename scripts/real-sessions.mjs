// Shared by the measurements on real transcripts: reading the tables of labels, and cutting a transcript after a line.

import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { CLI } from "./scratch.mjs";

const [transcripts, labels] = process.argv.slice(2).map((folder) => resolve(folder));
const scratch = mkdtempSync(join(tmpdir(), "handoff-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function table(name) {
  const [keys, ...rows] = readFileSync(join(labels, name), "utf8")
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split("\t"));
  const unquoted = (cell = "") => (/^".*"$/.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  return rows.map((row) => Object.fromEntries(keys.map((key, index) => [key, unquoted(row[index])])));
}

export const transcriptOf = (session) => join(transcripts, `${session}.jsonl`);

export function cut({ session, cut_after_line }) {
  const file = join(scratch, "cut.jsonl");
  writeFileSync(
    file,
    readFileSync(transcriptOf(session), "utf8").split("\n").slice(0, Number(cut_after_line)).join("\n"),
  );
  return file;
}

const error = { message: "You have hit your usage limit." };

/** Where each host keeps a session of a folder, and the record that it adds at a usage limit. */
const STORES = {
  claude: [
    (root) => `.claude/projects/${root.replace(/[^a-zA-Z0-9]/g, "-")}/cut.jsonl`,
    { type: "assistant", isApiErrorMessage: true, message: { content: error.message } },
  ],
  codex: [
    () => ".codex/sessions/2026/01/01/rollout-cut.jsonl",
    { type: "event_msg", payload: { type: "task_complete", error } },
  ],
  gemini: [
    (root) => `.gemini/tmp/${createHash("sha256").update(root).digest("hex")}/chats/cut.jsonl`,
    { type: "error", content: error.message },
  ],
  pi: [
    (root) => `.pi/agent/sessions/-${root.replaceAll("/", "-")}--/cut.jsonl`,
    { type: "message", message: { role: "assistant", stopReason: "error", errorMessage: error.message } },
  ],
};

/** Moves a session to `repo`, ends it with a usage limit, and returns what the hook gives the next session. */
export function hookOutputAfterLimit(repo, file, { host, folder }) {
  const [placeOf, limit] = STORES[host];
  const stored = join(repo.env.HOME, placeOf(repo.root));
  mkdirSync(dirname(stored), { recursive: true });
  writeFileSync(stored, `${readFileSync(file, "utf8").replaceAll(folder, repo.root)}\n${JSON.stringify(limit)}\n`);
  const input = JSON.stringify({ hook_event_name: "SessionStart", cwd: repo.root });
  const { stdout } = repo.run(process.execPath, [CLI, "hook", "claude"], { input });
  rmSync(stored);
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}
