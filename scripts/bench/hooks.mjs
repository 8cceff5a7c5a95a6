// Each build installs itself, and saves its checkpoint, in a repository and a HOME of its own.

import { scratchRepository } from "../scratch.mjs";
import { builds } from "./builds.mjs";
import { measure, reportMeasured } from "./memory.mjs";
import { SOURCES, sampleRepository } from "./sample.mjs";
import { compare, printing } from "./timing.mjs";
import { claudeSession, olderSessions, RULE, unrelatedSession } from "./transcripts.mjs";

const START = { hook_event_name: "SessionStart", source: "startup" };
const NOTHING = /^$/;

function emptyModule() {
  const repo = scratchRepository({ "empty.mjs": "" });
  return { name: "`node empty.mjs`", job: printing(NOTHING, () => repo.run(process.execPath, ["empty.mjs"])) };
}

function installed(repositoryOf) {
  return builds().map((build) => {
    const repo = repositoryOf(build);
    printing(/./, () => build.handoff(repo, "install", "claude", "--local"))();
    return repo;
  });
}

/** The command that `install` registered for the event, without the shell around it. */
function hook(repo, event, expected) {
  const { command } = JSON.parse(repo.read(".claude/settings.local.json")).hooks[event.hook_event_name][0].hooks[0];
  const args = command
    .match(/"[^"]*"|\S+/g)
    .slice(1)
    .map((word) => word.replaceAll('"', ""));
  const input = JSON.stringify({ session_id: "s", cwd: repo.root, ...event });
  return printing(expected, () => repo.run(process.execPath, args, { input }));
}

const starts = (repos, expected) => repos.map((repo) => hook(repo, START, expected));

function withDrift(options) {
  const repo = sampleRepository(options);
  repo.write("src/part1.ts", "changed\n");
  repo.git("mv", "src/part2.ts", "src/moved.ts");
  repo.commit();
  return repo;
}

export async function hooks() {
  const baseline = emptyModule();
  const idle = installed(() => scratchRepository(SOURCES));
  await compare("Hook, an idle start", 41, starts(idle, NOTHING), baseline);
  for (const repo of idle) olderSessions(repo, 5000);
  await compare("The same with 5,000 older sessions on disk", 41, starts(idle, NOTHING), baseline);

  const afterCall = idle.map((repo) =>
    hook(repo, { hook_event_name: "PostToolBatch", tool_calls: [], transcript_path: claudeSession(repo, 50) }, NOTHING),
  );
  await compare("Hook after a tool call, 50 MB transcript", 41, afterCall, baseline);

  const later = { hook_event_name: "UserPromptSubmit", prompt: "continue" };
  const prompts = idle.map((repo) => hook(repo, { ...later, transcript_path: claudeSession(repo, 1) }, NOTHING));
  await compare('Hook at a later prompt of "continue"', 41, prompts, baseline);

  const one = installed((build) => withDrift({ build }));
  await compare("Hook, a briefing with drift", 21, starts(one, /has moved/), baseline);
  const many = installed((build) => withDrift({ build, copies: 1000, status: "done" }));
  await compare("The same among 1,000 closed checkpoints", 11, starts(many, /has moved/), baseline);
}

export async function sessions() {
  const baseline = emptyModule();
  const repos = installed((build) => withDrift({ build }));
  for (const repo of repos) claudeSession(repo, 10);
  await compare("Hook, a briefing with the recap of a 10 MB session", 15, starts(repos, RULE), baseline);
  for (const repo of repos) olderSessions(repo, 5000);
  await compare("The same with 5,000 older sessions on disk", 9, starts(repos, RULE), baseline);
  const recover = builds().map((build, index) => printing(RULE, () => build.handoff(repos[index], "recover")));
  await compare("`recover` there", 5, recover);
}

export async function recent() {
  const baseline = emptyModule();
  for (const megabytes of [1, 10]) {
    const [repo] = installed(() => scratchRepository(SOURCES));
    for (const [index, id] of ["home", "login", "help"].entries()) unrelatedSession(repo, id, megabytes, index + 5);
    const job = hook(repo, START, /Recolour the home.*Recolour the login.*Recolour the help/);
    await compare(`Hook, a start that lists three ${megabytes} MB sessions`, 15, [job], baseline);
  }
}

/** The task's own session comes first after the save, so it is the hardest to find. Both builds share the store. */
export async function crowded() {
  const [repo] = installed((build) => withDrift({ build }));
  for (let index = 0; index < 1800; index++) unrelatedSession(repo, `old-${index}`, 0.5, 60 + index * 30);
  claudeSession(repo, 1);
  for (let index = 0; index < 200; index++) unrelatedSession(repo, `new-${index}`, 1, 0);
  // Each build needs an event of its own, because two installs never both answer one event.
  const inputs = ["ours", "theirs"].map((session_id) => JSON.stringify({ session_id, cwd: repo.root, ...START }));
  const expected = [RULE, /has moved/];
  const jobs = builds().map(({ cli }, index) =>
    printing(expected[index], () => repo.run(process.execPath, [cli, "hook", "claude"], { input: inputs[index] })),
  );
  await compare("Hook, a briefing among 2,000 sessions, 200 of them since the save", 5, jobs);
  const measured = builds().map((build, index) =>
    measure(build, repo, ["hook", "claude"], expected[index], 0, inputs[index]),
  );
  reportMeasured("The same, peak memory", measured, "MB");
}
