// Whether each agent here is set up, and what to do if it is not.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { startOfFile } from "../../base/disk.js";
import { causeOf, explain } from "../../base/errors.js";
import { findProgram, SCRIPTS } from "../../base/programs.js";
import { parseRecord } from "../../base/records.js";
import { lastStart } from "../../base/state.js";
import { count } from "../../base/text.js";
import { CHECKPOINT_NAME } from "../../checkpoint/catalog.js";
import { ignoredUnasked, type Problem, publishedBy } from "../../checkpoint/exposure.js";
import { PERSONAL, withPersonalSettings } from "../../checkpoint/personal-settings.js";
import { openProject, type Project } from "../../checkpoint/project.js";
import type { Host } from "../../hosts/host.js";
import { HOSTS, storedFiles } from "../../hosts/index.js";
import { transcriptAt } from "../../hosts/transcripts.js";
import { isInProject } from "../../hosts/work-trees.js";
import { readSession } from "../../workflow/past-sessions.js";
import { findHosts } from "../install/install.js";
import { type Install, installsOf } from "./installs.js";

interface AgentReport {
  name: string;
  installs: Pick<Install, "kind" | "path">[];
  /** Null when there has been no session here since the install, or none at all. */
  hooksRan: boolean | null;
  transcriptReadable: boolean | null;
  problems: Problem[];
}

export interface Diagnosis {
  ok: boolean;
  version: string;
  agents: AgentReport[];
  /** What is in force of the settings that a person can change. */
  settings: Record<string, { value: string | boolean; source: string }>;
  /** Those of the project, or of this machine. */
  problems: Problem[];
}

export async function doctor(cwd: string): Promise<Diagnosis> {
  const found: (Problem | undefined)[] = [];
  const opened = await openProject(cwd, (error) =>
    found.push({
      id: "settings-invalid",
      message: explain(error),
      remedy: "Mend it; hooks use the defaults, and feed no recap, until then.",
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
    ...project.warnings.map((message) => ({ id: "settings-invalid", message, remedy: "Mend it, or unset it." })),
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
  const report: AgentReport = {
    name,
    installs: installs.map(({ kind, path }) => ({ kind, path })),
    // Some hosts keep no transcript that we read.
    hooksRan: lastStart(name, project.root) > since || null,
    transcriptReadable: null,
    problems,
  };
  // Another version's hooks may leave no note that this one reads.
  const leavesNotes = host.actionFor && since > 0 && !problems.some(({ id }) => id === "outdated");

  for (const { file } of storedFiles(project.root, 0, [host])) {
    try {
      const { folder = project.root, isSubagent } = transcriptAt(file) ?? {};
      if (isSubagent || !isInProject(project.root, folder)) continue;
      const { summary, time } = readSession(project, file);
      report.transcriptReadable = true;
      if (summary.taskEvents.some(({ how }) => how === "fed") || lastStart(name, folder) > since)
        report.hooksRan = true;
      else if (!report.hooksRan && leavesNotes && time > since) report.hooksRan = false;
    } catch (error) {
      // A session that was opened and left has a file with nothing to read.
      if (isBlank(file)) continue;
      report.transcriptReadable = false;
      problems.push({
        id: "transcript-unreadable",
        message: `The last session's transcript, ${file}, cannot be read: ${causeOf(error)}.`,
        remedy: "Upgrade handoff-pack. Until then, runs and quotes are only attested, and there is no recap.",
      });
    }
    break;
  }
  if (report.hooksRan === false) {
    const remedy = host.stepLeft ?? `Start ${name} again in the project's root, and let it trust the folder.`;
    problems.push({
      id: "hooks-never-ran",
      message: "The hooks never ran, though there was a session here after the install.",
      remedy,
    });
  }
  return report;
}

function isBlank(file: string): boolean {
  const isBookkeeping = (line: string): boolean =>
    /^(?:session|summary|file-history|queue-|\w+_change|permission-)/.test(
      parseRecord(line)?.type ?? (parseRecord(line) ? "session" : ""),
    );
  return startOfFile(file).split("\n").filter(Boolean).every(isBookkeeping);
}

export function describeDiagnosis({ agents, settings, problems }: Diagnosis): string {
  const listed = (some: Problem[]): string[] =>
    some.flatMap(({ message, remedy }) => [`  problem: ${message}`, `  remedy:  ${remedy}`]);
  const lines = agents.flatMap(({ name, installs, hooksRan, transcriptReadable, problems: own }) => {
    if (installs.length + own.length === 0) return `${name}: not installed; \`handoff install ${name}\` would add it`;
    const facts = [
      installs.map(({ kind, path }) => `${kind} install in ${path}`).join(", ") || "not installed",
      own.length === 0 && "current",
      hooksRan && "its hooks ran in the last session",
      transcriptReadable && "its transcript can be read",
      transcriptReadable === null && !hooksRan && "no session here yet",
    ];
    return [`${name}: ${facts.filter(Boolean).join("; ")}`, ...listed(own)];
  });
  const total = [...agents.flatMap((agent) => agent.problems), ...problems].length;
  return [
    ...(lines.length > 0 ? lines : ["No agent was found."]),
    "Settings in force:",
    ...Object.entries(settings).map(([name, { value, source }]) => `  ${name}: ${value} (${source})`),
    ...(problems.length > 0
      ? ["This project:", ...listed(problems)]
      : ["Checkpoints are neither ignored unasked nor published by a documentation site."]),
    total > 0 ? `${count(total, "problem")}.` : "No problems.",
  ].join("\n");
}
