// `doctor`: checks that each agent is set up, and says how to fix any problem.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { explain } from "../../base/errors.js";
import { findProgram, SCRIPTS } from "../../base/programs.js";
import { count } from "../../base/text.js";
import { CHECKPOINT_NAME } from "../../checkpoint/catalog.js";
import { ignoredByAccident, type Problem, publishedBy } from "../../checkpoint/exposure.js";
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
  /**
   * What the user must do before the hooks can run. This becomes a problem once a session has run without the hooks.
   */
  stepLeft?: string;
}

export interface Diagnosis {
  ok: boolean;
  version: string;
  agents: AgentReport[];
  /** The effective value of each personal setting. */
  settings: Record<string, { value: string | boolean; source: string }>;
  /** The problems of the project or of this machine, which belong to no single agent. */
  problems: Problem[];
}

export async function doctor(cwd: string): Promise<Diagnosis> {
  const found: (Problem | undefined)[] = [];
  const invalidSetting = (message: string, remedy: string): Problem => ({ id: "settings-invalid", message, remedy });
  const remedy = "Fix that setting. Until then, the hooks use the defaults and show no recap.";
  const opened = await openProject(cwd, (error) => found.push(invalidSetting(explain(error), remedy)));
  const project = await withPersonalSettings(opened);
  // Installed hooks count even if the agent is not found: VS Code runs Copilot's hooks, but creates no Copilot folder.
  const present = findHosts(project.root);
  const examined = HOSTS.flatMap((host) => {
    const installs = installsOf(host, project.root);
    return present.includes(host) || installs.some(({ hasHooks }) => hasHooks) ? examine(project, host, installs) : [];
  });
  // If the user has installed for some agents, a missing install for the other agents is not a problem.
  const hasChosen = examined.some(({ installs }) => installs.length > 0);
  const agents = examined.map((agent) =>
    hasChosen && agent.installs.length === 0 ? { ...agent, problems: [] } : agent,
  );
  found.push(
    ...project.warnings.map((message) => invalidSetting(message, "Fix that setting, or unset it.")),
    await hooksCannotStart(),
    await ignoredByAccident(project, `${project.settings.directory}/any/${CHECKPOINT_NAME}`),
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

/** Starts our own script, never a repository's copy. A copy that differs from our script is reported separately. */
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
  const remedy = `Run \`handoff install ${name}\`.`;
  if (installs.length === 0)
    problems.push({ id: "not-installed", message: "The skill and the hooks are not installed.", remedy });
  // The hooks of another version may not record their runs in a form that this version can read.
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
    const todo = stepLeft ? [`  to do:   ${stepLeft}`] : [];
    return [`${name}: ${facts.filter(Boolean).join("; ")}`, ...listed(own), ...todo];
  });
  const total = [...agents.flatMap((agent) => agent.problems), ...problems].length;
  const isWaiting = agents.some(({ stepLeft }) => stepLeft);
  const noProblems = isWaiting ? "Installed, but some hooks are not approved yet." : "No problems.";
  return [
    ...(lines.length > 0 ? lines : ["No agent was found."]),
    "Settings in force:",
    ...Object.entries(settings).map(([name, { value, source }]) => `  ${name}: ${value} (${source})`),
    ...(problems.length > 0
      ? ["This project:", ...listed(problems)]
      : ["No ignore rule hides a shared checkpoint from git, and no documentation site publishes checkpoints."]),
    total > 0 ? `${count(total, "problem")}.` : noProblems,
  ].join("\n");
}
