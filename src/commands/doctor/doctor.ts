// Whether each agent here is set up, and what to do if it is not.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { explain } from "../../base/errors.js";
import { findProgram, SCRIPTS } from "../../base/programs.js";
import { count } from "../../base/text.js";
import { CHECKPOINT_NAME } from "../../checkpoint/catalog.js";
import { ignoredUnasked, type Problem, publishedBy } from "../../checkpoint/exposure.js";
import { PERSONAL, withPersonalSettings } from "../../checkpoint/personal-settings.js";
import { openProject, type Project } from "../../checkpoint/project.js";
import type { Host } from "../../hosts/host.js";
import { HOSTS } from "../../hosts/index.js";
import { findHosts } from "../install/install.js";
import { type Install, installsOf } from "./installs.js";
import { checkSessions, type SessionChecks } from "./sessions.js";

interface AgentReport extends SessionChecks {
  name: string;
  installs: Pick<Install, "kind" | "path">[];
  /** What the user must do before the hooks can run. It becomes a problem once a session has gone without them. */
  stepLeft?: string;
}

export interface Diagnosis {
  ok: boolean;
  version: string;
  agents: AgentReport[];
  /** The value in force of each setting that a person can change. */
  settings: Record<string, { value: string | boolean; source: string }>;
  /** The problems of the project or of this machine, as opposed to those of one agent. */
  problems: Problem[];
}

export async function doctor(cwd: string): Promise<Diagnosis> {
  const found: (Problem | undefined)[] = [];
  const opened = await openProject(cwd, (error) =>
    found.push({
      id: "settings-invalid",
      message: explain(error),
      remedy: "Fix that setting. Until then, the hooks use the defaults and show no recap.",
    }),
  );
  const project = await withPersonalSettings(opened);
  // VS Code runs Copilot's hooks, and leaves no folder of Copilot's.
  const present = findHosts(project.root);
  const examined = HOSTS.flatMap((host) => {
    const installs = installsOf(host, project.root);
    return present.includes(host) || installs.some(({ hasHooks }) => hasHooks) ? examine(project, host, installs) : [];
  });
  // Someone who has installed for one agent has chosen to leave the others out.
  const hasChosen = examined.some(({ installs }) => installs.length > 0);
  const agents = examined.map((agent) =>
    hasChosen && agent.installs.length === 0 ? { ...agent, problems: [] } : agent,
  );
  found.push(
    ...project.warnings.map((message) => ({
      id: "settings-invalid",
      message,
      remedy: "Fix that setting, or unset it.",
    })),
    await hooksCannotStart(),
    await ignoredUnasked(project, `${project.settings.directory}/any/${CHECKPOINT_NAME}`),
    publishedBy(project),
  );
  const problems = found.filter((problem) => problem !== undefined);
  return {
    ok: problems.length === 0 && agents.every((agent) => agent.problems.length === 0),
    version: VERSION,
    agents,
    settings: Object.fromEntries(
      PERSONAL.map((name) => [name, { value: project.settings[name], source: project.sources[name] ?? "default" }]),
    ),
    problems,
  };
}

/** Our own script is started, never a repository's copy. A copy that differs from it is reported anyway. */
function hooksCannotStart(): Promise<Problem | undefined> {
  const node = findProgram("node");
  const problem = (message: string): Problem => ({
    id: "node-unusable",
    message,
    remedy: "Put Node.js 20 or later on the PATH that the agents get.",
  });
  if (!node) return Promise.resolve(problem("Hooks run `node`, which is not on the PATH."));
  return new Promise((resolve) => {
    execFile(node, [join(SCRIPTS, "handoff.mjs"), "--version"], { timeout: 30_000 }, (error) =>
      resolve(error ? problem(`${node} cannot run the hooks.`) : undefined),
    );
  });
}

function examine(project: Project, host: Host, installs: Install[]): AgentReport {
  const { name } = host;
  const since = Math.max(0, ...installs.map((install) => install.since));
  const problems = installs.flatMap((install) => install.problems);
  if (installs.length === 0)
    problems.push({
      id: "not-installed",
      message: "The skill and the hooks are not installed.",
      remedy: `Run \`handoff install ${name}\`.`,
    });
  // Another version's hooks may leave no record that this version reads.
  const leavesRecord = host.actionFor && since > 0 && !problems.some(({ id }) => id.endsWith("outdated"));
  const sessions = checkSessions(project.root, host, leavesRecord ? since : undefined);
  const isWaiting = sessions.hooksRan === null && installs.some(({ needsApproval }) => needsApproval);
  return {
    name,
    installs: installs.map(({ kind, path }) => ({ kind, path })),
    ...sessions,
    problems: [...problems, ...sessions.problems],
    stepLeft: isWaiting ? host.stepLeft : undefined,
  };
}

export function describeDiagnosis({ agents, settings, problems }: Diagnosis): string {
  const listed = (some: Problem[]): string[] =>
    some.flatMap(({ message, remedy }) => [`  problem: ${message}`, `  remedy:  ${remedy}`]);
  const lines = agents.flatMap(({ name, installs, hooksRan, transcriptReadable, stepLeft, problems: own }) => {
    if (installs.length + own.length === 0) return `${name}: not installed; \`handoff install ${name}\` would add it`;
    const facts = [
      installs.map(({ kind, path }) => `${kind} install in ${path}`).join(", ") || "not installed",
      own.length === 0 && "current",
      hooksRan && "its hooks ran in the last session",
      transcriptReadable && "its transcript can be read",
      transcriptReadable === null && !hooksRan && "no session here yet",
    ];
    return [
      `${name}: ${facts.filter(Boolean).join("; ")}`,
      ...listed(own),
      ...(stepLeft ? [`  to do:   ${stepLeft}`] : []),
    ];
  });
  const total = [...agents.flatMap((agent) => agent.problems), ...problems].length;
  const isWaiting = agents.some(({ stepLeft }) => stepLeft);
  return [
    ...(lines.length > 0 ? lines : ["No agent was found."]),
    "Settings in force:",
    ...Object.entries(settings).map(([name, { value, source }]) => `  ${name}: ${value} (${source})`),
    ...(problems.length > 0
      ? ["This project:", ...listed(problems)]
      : ["Git does not ignore checkpoints by accident, and no documentation site publishes them."]),
    total > 0
      ? `${count(total, "problem")}.`
      : isWaiting
        ? "Installed, but some hooks are not approved yet."
        : "No problems.",
  ].join("\n");
}
