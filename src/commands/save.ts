import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../base/errors.js";
import { oneLine, printable } from "../base/text.js";
import { assertInside, replaceFile } from "../base/write.js";
import { FORMAT, writeFrontMatter } from "../checkpoint/front-matter.js";
import { hashBody } from "../checkpoint/parse.js";
import { maskerOf } from "../checkpoint/secrets.js";
import type { Drift } from "../evidence/drift.js";
import { record } from "../evidence/record.js";
import type { Review } from "../evidence/review.js";
import { prefersPrivate } from "../git/git.js";
import { readWorkTree } from "../git/work-tree.js";
import { adopt, askedAt, isAutosaved } from "../project/autosaved.js";
import { hasCheckpointName, readCheckpoint } from "../project/catalog.js";
import { describeProblem, ignoredUnasked } from "../project/exposure.js";
import { lockPathOf, readLock, serialiseLock } from "../project/locks.js";
import { readNamed } from "../project/named.js";
import type { Project } from "../project/project.js";
import { isError } from "../rules/findings.js";
import { omittedRules } from "../session/stated-rules.js";
import type { Checked } from "./check.js";
import type { ReviewOptions } from "./shared/review.js";
import { reviewOne } from "./shared/review.js";
import { chooseTarget } from "./shared/target.js";

export interface SaveRequest extends Pick<ReviewOptions, "transcript" | "closingAs"> {
  checkpoint?: string;
  /** A hook or a relay is saving, and not the user's request. */
  isUnasked?: boolean;
  /** The time to record, when the session went on after it wrote the checkpoint. */
  writtenAt?: number;
}

const ASKS_FOR_HANDOFF =
  /hand[- ]?(?:it )?o(?:ff|ver)|checkpoint|save (?:\w+ )?(?:progress|state|work)|交接|保存|存档/i;

export interface Saved extends Checked {
  path: string;
  status: string;
  /** What drifted between the last save and this one. */
  drift: Drift[];
}

export async function save(
  project: Project,
  { checkpoint: name, transcript, closingAs, isUnasked, writtenAt }: SaveRequest,
): Promise<Saved> {
  const { root, settings } = project;
  const tree = await readWorkTree(root);
  const stored =
    name === undefined ? await chooseTarget(project, tree, transcript, Boolean(closingAs)) : readNamed(project, name);
  const { path } = stored;
  assertInside(root, path);
  const { isNewer, lockProblem } = readLock(root, path);
  if (isNewer) throw new Refusal(`${path}: ${lockProblem}`);

  const reviewed = await reviewOne(project, tree, stored, { transcript, closingAs, recording: true });
  const { checkpoint, drift } = reviewed.review;
  const status = closingAs ?? checkpoint.frontMatter.status;
  const findings = reviewed.findings.filter(({ rule }) => rule !== "not-saved");
  const notes = [...tree.notes, ...reviewed.notes];
  const result = { path, status, drift, files: [{ path, findings }], notes };

  const isValid = !findings.some(isError);
  const obstacle = checkpoint.refusal ?? checkpoint.frontMatter.problems[0]?.text;
  if (!isValid && (obstacle || closingAs !== "abandoned")) return { ok: false, ...result };
  if (obstacle) throw new Refusal(`${path}: ${obstacle}`);
  if (!hasCheckpointName(path) && !checkpoint.headings.some(({ section }) => section))
    throw new Refusal(`${path} is not a checkpoint.`);

  const { text } = readCheckpoint(root, path);
  if (text === undefined || hashBody(text) !== checkpoint.bodyHash)
    throw new Refusal(`${path} was edited while it was being saved. Save it again.`);
  // The lock does not depend on the front matter, so a kill between the two writes leaves a consistent pair.
  // An abandoned body was not checked in full, so its claims are not recorded as judged.
  if (status !== "abandoned") {
    assertInside(root, lockPathOf(path));
    const mode = statSync(resolve(root, path)).mode & 0o666;
    replaceFile(root, lockPathOf(path), serialiseLock(record(reviewed.review)), mode);
  }
  const branch = tree.history === "none" ? {} : { branch: tree.branch };
  const updated = new Date(writtenAt ?? Date.now()).toISOString().replace(/\.\d+Z$/, "Z");
  const written = writeFrontMatter(text, { handoff: FORMAT, status, ...branch, updated });
  replaceFile(root, path, written);
  // Findings point into the file as it now is.
  const added = written.split("\n").length - text.split("\n").length;
  for (const finding of findings) if (finding.line > 1) finding.line += added;

  const messages = reviewed.review.session?.messages;
  if (status === "active") notes.push(...(await askAboutRules(reviewed.review)));
  // With no transcript, the command was typed by a person.
  const isAskedFor =
    !messages ||
    messages.some(({ text, time = Infinity }) => time > askedAt(root, path) && ASKS_FOR_HANDOFF.test(text));
  if (isAutosaved(root, path) && status === "active" && !isUnasked && isAskedFor)
    adopt(root, path, await prefersPrivate(root));
  const ignored =
    reviewed.review.facts.isPrivate || !tree.files.has(lockPathOf(path))
      ? await ignoredUnasked(project, path)
      : undefined;
  if (ignored) notes.push(describeProblem(ignored));
  if (lockProblem && status !== "abandoned")
    notes.push("The previous lock was damaged, so drift since the last save is unknown.");
  if (!path.startsWith(`${settings.directory}/`) || !hasCheckpointName(path)) {
    notes.push(
      `Only a handoff.md under ${settings.directory}/ is fed to new sessions. Open this one with \`resume ${path}\`.`,
    );
  }
  return { ok: true, ...result };
}

/** A note and never a finding: most sentences that sound like rules are not. */
async function askAboutRules({ session, checkpoint }: Review): Promise<string[]> {
  const savedAt = Date.parse(checkpoint.frontMatter.updated ?? "") || 0;
  const said = (session?.messages ?? [])
    .filter(({ time = Infinity }) => time > savedAt)
    .map(({ text }) => printable(text));
  const omitted = omittedRules(
    said,
    [...checkpoint.items, ...checkpoint.constraints].map(({ text }) => text),
  ).slice(-5);
  if (omitted.length === 0) return [];
  const mask = await maskerOf(said.join("\n"));
  const question =
    "The user said these, and the checkpoint does not. If one is a rule that outlasts this session, add it to Constraints and save again:";
  return [[question, ...omitted.map((rule) => `  "${oneLine(mask(rule), 200)}"`)].join("\n")];
}
