// What the commands share: where they run, common options, and how a result is printed.

import { Option } from "commander";
import { findRoot, openProject, type Project } from "../checkpoint/project.js";
import type { Checked } from "../checkpoint/review.js";
import { findTranscript } from "../hosts/transcripts.js";
import { reportToGitHub } from "./github.js";
import { describeSummary, print, printFindings, printNotes } from "./text.js";

export const here = (): Promise<Project> => openProject(process.cwd());

export const formats = (...more: string[]): Option =>
  new Option("--format <format>", "output format").choices(["text", "json", ...more]).default("text");

export const transcripts = (): Option =>
  new Option("--transcript <file>", "check runs and quotes against this session (default: the calling agent's)");

export const sessionOf = (given?: string): string | undefined => given ?? findTranscript(findRoot(process.cwd()));

/** Prints a command's result, and exits 1 if it is not `ok`. */
export function report(result: Partial<Checked>, format: string, text: string): void {
  printNotes(result.notes ?? []);
  if (format === "json") print(JSON.stringify(result, null, 2));
  else if (format === "github") reportToGitHub(result, text);
  else {
    printFindings(result.files ?? []);
    print([...describeSummary(result), text].join("\n"));
  }
  if (result.ok === false) process.exitCode = 1;
}
