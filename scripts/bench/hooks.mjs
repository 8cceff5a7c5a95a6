import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchRepository } from "../scratch.mjs";
import { PATH, SOURCES, sampleRepository } from "./sample.mjs";
import { alternate, printing, report, reportRatio } from "./timing.mjs";

const START = { hook_event_name: "SessionStart", source: "startup" };
const bare = (repo) => printing(/^$/, () => repo.run(process.execPath, ["-e", "0"]));

/** The command that `install` registers, without the shell around it. */
function hook(repo, event, expected) {
  repo.handoff("install", "claude", "--local");
  const { command } = JSON.parse(repo.read(".claude/settings.local.json")).hooks.SessionStart[0].hooks[0];
  const args = command
    .match(/"[^"]*"|\S+/g)
    .slice(1)
    .map((word) => word.replaceAll('"', ""));
  const input = JSON.stringify({ session_id: "s", cwd: repo.root, ...event });
  return printing(expected, () => repo.run(process.execPath, args, { input }));
}

function withDrift(repo) {
  repo.write("src/part1.ts", "changed\n");
  repo.git("mv", "src/part2.ts", "src/moved.ts");
  repo.commit();
  return repo;
}

function write(file, ...records) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return file;
}

/** A Claude Code session that saved the checkpoint and then worked on, in records of the usual sizes. */
function claudeSession(repo, megabytes, cwd = repo.root, id = "long") {
  const file = write(join(repo.env.HOME, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`));
  let count = 0;
  const line = (type, content, more) => {
    const place = { parentUuid: count ? `${count - 1}` : null, cwd, sessionId: id };
    return `${JSON.stringify({ ...place, type, message: { role: type, content, ...more }, uuid: `${count++}`, timestamp: new Date(Date.now() + count) })}\n`;
  };
  const call = (name, input, output) =>
    line("assistant", [{ type: "tool_use", id: "t", name, input }], { usage: { input_tokens: 90_000 } }) +
    line("user", [{ tool_use_id: "t", type: "tool_result", content: output }]);
  appendFileSync(file, line("user", "Begin") + call("Bash", { command: "handoff save" }, `Saved ${PATH}`));
  for (let bytes = 0, turn = 0; bytes < megabytes * 1e6; turn++) {
    const reads = Array.from({ length: 40 }, (_, index) =>
      call("Read", { file_path: `src/part${index}.ts` }, "some text\n".repeat(400)),
    );
    const chunk = [
      ...reads,
      call("Edit", { file_path: `src/part${turn % 12}.ts` }, ""),
      call("Bash", { command: "npm test | tail -3" }, "Tests  41 passed (41)"),
      line("assistant", [{ type: "text", text: "That part is done." }]),
      line("user", `Now take part ${turn}, and never touch the schema.`),
    ].join("");
    appendFileSync(file, chunk);
    bytes += chunk.length;
  }
  return file;
}

export async function hooks() {
  const [empty, one, many] = [
    scratchRepository(SOURCES),
    withDrift(sampleRepository()),
    withDrift(sampleRepository({ copies: 1000, status: "done" })),
  ];
  const briefing = (repo) => hook(repo, START, /has moved/);
  reportRatio("Hook, no checkpoint, over `node -e 0`", await alternate(61, hook(empty, START, /^$/), bare(empty)), 1.5);
  const afterCall = { hook_event_name: "PostToolBatch", tool_calls: [], transcript_path: claudeSession(empty, 50) };
  reportRatio(
    "Hook after a tool call, 50 MB transcript, over `node -e 0`",
    await alternate(61, hook(empty, afterCall, /^$/), bare(empty)),
    1.7,
  );
  reportRatio("Hook, briefing with drift, over `node -e 0`", await alternate(31, briefing(one), bare(one)), 6);
  reportRatio(
    "The same among 1,000 closed checkpoints, over among one",
    await alternate(21, briefing(many), briefing(one)),
    1.5,
  );
}

export async function sessions() {
  const repo = withDrift(sampleRepository());
  const briefing = hook(repo, START, /never touch the schema/);
  claudeSession(repo, 10);
  reportRatio(
    "Hook, briefing with the recap of a 10 MB session, over `node -e 0`",
    await alternate(21, briefing, bare(repo)),
    10,
  );

  // Half in Claude Code's store, by project; half in Codex's, which mixes all projects.
  for (let index = 0; index < 2500; index++) {
    const cwd = `/work/project-${index % 100}`;
    const day = `2026/${String((index % 12) + 1).padStart(2, "0")}/${(index % 19) + 10}`;
    const rollout = write(join(repo.env.HOME, ".codex/sessions", day, `rollout-${index}.jsonl`), {
      type: "session_meta",
      payload: { id: index, cwd },
    });
    for (const file of [claudeSession(repo, 0, cwd, `${index}`), rollout]) utimesSync(file, 1e9, 1e9);
  }
  reportRatio("The same with 5,000 other sessions on disk", await alternate(21, briefing, bare(repo)), 10);
  const [time] = await alternate(
    9,
    printing(/never touch the schema/, () => repo.handoff("recover")),
  );
  report("`recover` there", time, 1000, " ms");
}
