// The library. Each export, and each key of its types, is kept working in every later release.

import { resume } from "./briefing/resume.js";
import { openProject } from "./checkpoint/project.js";
import type { CheckpointSummary } from "./checkpoint/summary.js";
import { check as checkProject } from "./commands/check.js";
import { SECTIONS, type Section } from "./validator/checkpoint/model.js";
import { parseCheckpoint } from "./validator/checkpoint/parse.js";
import type { Retirement } from "./validator/evidence/retirement.js";
import type { Finding } from "./validator/rules/findings.js";

export type { CheckpointSummary, Finding, Retirement };

export interface CheckOptions {
  /** Any folder of the repository. Default: the current one. */
  cwd?: string;
  /** Judge what has changed since the merge base with this ref. */
  since?: string;
  /** Fail on warnings too, except those that time alone can cause. */
  strict?: boolean;
  /** A session's transcript, to check runs and quotes against. */
  transcript?: string;
}

export interface CheckResult {
  ok: boolean;
  /** With `since`, `retired` lists the constraints that the branch retires. */
  files: { path: string; findings: Finding[]; retired?: Retirement[] }[];
  notes: string[];
  /** With `since`: the checkpoints that the branch changes, and the active checkpoints that it deletes. */
  summary?: CheckpointSummary[];
}

export interface Briefing {
  checkpoint: string | null;
  others: string[];
  drift: { path: string; state: "changed" | "moved" | "missing" | "not-here"; to?: string }[];
  text: string;
  notes: string[];
  /** The tasks on other branches if there is nothing to resume here, or else a newer save of this task. */
  elsewhere?: Elsewhere[];
}

export interface Elsewhere {
  path: string;
  title: string;
  branch?: string;
  workTree?: string;
  author?: string;
  ageMs?: number;
  unusable?: string;
  /** The shell command that gets there. */
  command: string;
}

export interface ParsedCheckpoint {
  title?: string;
  status: "active" | "done" | "abandoned";
  branch?: string;
  updated?: string;
  /** The items of each section. `text` is without markup and `markdown` is as written; secrets are masked in both. */
  sections: Record<Section, { line: number; text: string; markdown: string }[]>;
  /** Why the text could not be parsed at all. */
  refusal?: string;
}

/** As `handoff check`: checks the named checkpoints (slugs, folders or files), or all of them. */
export async function check(
  paths: string | string[] = [],
  { cwd = ".", ...options }: CheckOptions = {},
): Promise<CheckResult> {
  return checkProject(await openProject(cwd), { ...options, paths: [paths].flat() });
}

/** As `handoff resume`: the briefing of the named checkpoint, or of the latest. */
export async function briefing(checkpoint?: string, { cwd = "." }: { cwd?: string } = {}): Promise<Briefing> {
  return resume(await openProject(cwd), checkpoint);
}

/** Reads a checkpoint's text. It touches no file, and rejects for no input. */
export async function parse(text: string): Promise<ParsedCheckpoint> {
  const { title, frontMatter, items, refusal } = await parseCheckpoint(text);
  const { status, branch, updated } = frontMatter;
  const sections = SECTIONS.map((name) => [
    name,
    items
      .filter(({ section, kind }) => section === name && kind === "entry")
      .map(({ at, text, source }) => ({ line: at.line, text, markdown: source })),
  ]);
  return { title: title?.text, status, branch, updated, sections: Object.fromEntries(sections), refusal };
}
