import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CLI } from "../scratch.mjs";
import { CHECKPOINT, PATH, sampleRepository } from "./sample.mjs";
import { alternate, printing, report, reportRatio } from "./timing.mjs";

const node = (repo, args, input) => repo.run(process.execPath, args, { input });

/** Runs the CLI, and returns its peak resident memory in megabytes. */
function peakMemory(repo, ...args) {
  const probe = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";
  return Number(/peak (\d+)/.exec(node(repo, ["--import", probe, CLI, ...args]).stderr)[1]) / 1024;
}

export async function check() {
  const peer = resolve(".cache/bench/node_modules/markdownlint-cli2/markdownlint-cli2-bin.mjs");
  if (!existsSync(peer))
    execFileSync("npm", ["install", "--silent", "--prefix", ".cache/bench", "markdownlint-cli2@0.24.2"]);
  const config = { config: { default: false, MD043: { headings: CHECKPOINT.match(/^#+ .*/gm) } } };
  const files = { ".markdownlint-cli2.jsonc": JSON.stringify(config) };
  const [one, some, many] = [0, 199, 1999].map((copies) => sampleRepository({ copies, files }));
  const ours = (repo, count) =>
    printing(new RegExp(`Checked ${count} checkpoints?: no findings`), () => repo.handoff("check"));
  const theirs = (repo, count) =>
    printing(new RegExp(`Linting: ${count} file`), () => node(repo, [peer, "docs/handoff/**/handoff.md"]));
  reportRatio("`check`, one file, over markdownlint-cli2", await alternate(21, ours(one, 1), theirs(one, 1)), 0.5);
  reportRatio(
    "`check`, 200 files, over markdownlint-cli2",
    await alternate(5, ours(some, 200), theirs(some, 200)),
    1.25,
  );
  reportRatio("`check`, 2,000 files, over 200", await alternate(3, ours(many, 2000), ours(some, 200)), 11);
  report("`check`, 2,000 files, peak memory", peakMemory(many, "check"), 300, " MB");
}

export async function large() {
  const files = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, index) => [`packages/p${index % 500}/src/file${index}.ts`, `${index}\n`]),
  );
  const repo = sampleRepository({ files });
  const [status, save, resume] = await alternate(
    9,
    printing(/On branch/, () => repo.git("status")),
    printing(/Saved/, () => repo.handoff("save")),
    printing(/First step/, () => repo.handoff("resume")),
  );
  for (const [name, time] of Object.entries({ save, resume })) {
    report(
      `\`${name}\` among 50,000 files, beyond \`git status\``,
      time - status,
      500,
      " ms",
      `${time.toFixed(0)} ms - ${status.toFixed(0)} ms`,
    );
  }
}

export async function transcript() {
  const repo = sampleRepository();
  const file = join(repo.root, ".git/session.jsonl");
  let id = 0;
  const entry = (message) =>
    `${JSON.stringify({ type: "message", id: `${++id}`, parentId: id > 1 ? `${id - 1}` : null, message })}\n`;
  const run = (command, text, isError) =>
    entry({ role: "assistant", content: [{ type: "toolCall", id: "c", name: "bash", arguments: { command } }] }) +
    entry({ role: "toolResult", toolCallId: "c", content: [{ type: "text", text }], isError });
  appendFileSync(
    file,
    `${JSON.stringify({ type: "session", version: 3, cwd: repo.root })}\n${run("npm run e2e", "Command exited with code 1", true)}`,
  );
  for (let bytes = 0; bytes < 200e6; ) {
    const chunk = Array.from({ length: 100 }, (_, index) =>
      run(`grep -n x src/part${index}.ts`, "some output\n".repeat(150), false),
    ).join("");
    appendFileSync(file, chunk);
    bytes += chunk.length;
  }
  repo.write(PATH, repo.read(PATH).replace("### In Progress", "- [x] `npm run e2e` → passed\n\n$&"));
  const contradicted = () => ({ ...repo.handoff("save", "--transcript", file), status: 0 });
  const [time] = await alternate(3, printing(/evidence-contradicted/, contradicted));
  report("A 200 MB transcript, time", time, 5000, " ms", `${id} entries`);
  report("A 200 MB transcript, peak memory", peakMemory(repo, "save", "--transcript", file), 200, " MB");
}
