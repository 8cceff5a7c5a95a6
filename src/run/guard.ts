// Compares the checkpoint, the files and the transcripts with the run's own record, which a session does not edit.

import { readText } from "../base/disk.js";
import { readNote, writeNote } from "../base/state.js";
import { type Project, SETTINGS_FILE, type Settings } from "../checkpoint/project.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { readWorkTree } from "../git/work-tree.js";
import type { SessionRecord } from "../session/summary.js";
import { evidenceFrom } from "../task/evidence.js";
import { READ_LIMITS, Scan } from "../task/load.js";
import { writeFrontMatter } from "../validator/checkpoint/front-matter.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { MATCHES_NOTHING, matcherFor, patternProblem, protectedPatterns } from "../validator/checkpoint/protected.js";
import type { SessionEvidence } from "../validator/evidence/session.js";
import { outdatedIn } from "./attention.js";
import { filesIn } from "./committed.js";
import { baselineKey, headKey, type RunRecord } from "./record.js";
import {
  changesAmong,
  claimsIn,
  type Files,
  type History,
  judgeClaims,
  nextBaseline,
  trackConstraints,
} from "./violations.js";

/** A session may have turned a rule off. So after a session changed the file, it is ignored until the owner edits it. */
export function withOwnersSettings(project: Project, record: RunRecord): Project {
  const text = settingsText(project);
  if (text !== record.settingsText) record.isSettingsChanged = Boolean(record.session && record.settings);
  if (!record.isSettingsChanged) record.settings = project.settings;
  record.settingsText = text;
  const isFromEnvironment = (name: string): unknown => project.sources[name as keyof Settings]?.startsWith("HANDOFF_");
  const recorded = Object.entries(record.settings ?? {}).filter(([name]) => !isFromEnvironment(name));
  return { ...project, settings: { ...project.settings, ...Object.fromEntries(recorded) } };
}

function settingsText({ root }: Project): string {
  return readText(root, SETTINGS_FILE, 64).text ?? "";
}

export class Guard {
  /** The files with which protected files are compared. */
  private baseline: Files = new Map();
  /** The same files as HEAD held them. A commit may hold either version, or the version that the owner had staged. */
  private oldHead: Files = new Map();

  constructor(
    private readonly project: Project,
    private readonly record: RunRecord,
  ) {}

  /** Takes in what changed since the last run ended. If that run was killed, any change may be its session's. */
  async acceptOwnersChanges(files: Files): Promise<void> {
    const { project, record } = this;
    const earlier: Files = new Map(readNote<[string, string][]>(baselineKey(record)));
    const wasKilled = record.session && earlier.size > 0;
    this.baseline = wasKilled ? earlier : nextBaseline(earlier, record.protectedChanges ?? {}, files);
    writeNote(baselineKey(record), [...this.baseline]);

    // What is staged may be an earlier session's change, unless the owner has edited the file since.
    const [head, index] = [await filesIn("HEAD", project.root, files), await filesIn("index", project.root, files)];
    record.staged ??= {};
    for (const [path, content] of this.baseline)
      if (content !== earlier.get(path) && index.get(path) !== head.get(path))
        record.staged[path] = index.get(path) ?? "";

    // A change in an earlier run's commit counts until HEAD changes the file again, or the owner's edit is accepted.
    const earlierHead: Files = new Map(readNote<[string, string][]>(headKey(record)) ?? head);
    const stillChanged = Object.entries(record.committedChanges ?? {}).filter(
      ([path, content]) => content === (head.get(path) ?? "") && this.baseline.get(path) === earlier.get(path),
    );
    for (const [path] of stillChanged) head.set(path, earlierHead.get(path) ?? "");
    this.oldHead = wasKilled ? earlierHead : head;
    writeNote(headKey(record), [...this.oldHead]);

    const text = record.session && (record.copy?.text ?? "");
    const checkpoint = await new StoredCheckpoint(project.root, record.path, text).parse();
    record.constraints = trackConstraints(record.constraints ?? [], checkpoint, "owner");
    record.claims = {
      ...Object.fromEntries(claimsIn(checkpoint).map(({ key }) => [key, "attested"])),
      ...record.claims,
    };
    record.evidenceSince ??= checkpoint.frontMatter.updated ?? new Date().toISOString();
  }

  /** Updates the record. `sessions` are those that `run` started for the task, and `transcript` is the last session's. */
  async observe(
    stored: StoredCheckpoint,
    files: Files,
    sessions: SessionRecord[],
    transcript?: string,
  ): Promise<History> {
    const { project, record } = this;
    const checkpoint = await stored.parse();
    record.constraints = trackConstraints(record.constraints ?? [], checkpoint, "session");
    const head = await filesIn("HEAD", project.root, files);
    const staged: Files = new Map([...this.oldHead, ...Object.entries(record.staged ?? {})]);
    const changesTo = (matches: (path: string) => boolean): History => ({
      protectedChanges: changesAmong(this.baseline, files, matches),
      committedChanges: changesAmong(this.baseline, head, matches, [this.oldHead, staged]),
    });
    const changes = changesTo(await matcherFor(this.patterns(checkpoint)));
    // Until the checkpoint is written, any file may turn out to be protected.
    Object.assign(record, stored.exists ? changes : changesTo(() => true));
    const hasClaims = claimsIn(checkpoint).length > 0 && checkpoint.frontMatter.problems.length === 0;
    const evidence = hasClaims ? await this.readEvidence(stored, sessions, transcript) : undefined;
    Object.assign(record, judgeClaims(checkpoint, record, evidence));
    const edits = sessions.flatMap(({ summary }) => summary.edits);
    record.outdated = outdatedIn(checkpoint, edits, evidence);
    record.isSettingsChanged ||= settingsText(project) !== record.settingsText;
    record.settingsText = settingsText(project);
    return { ...record, ...changes };
  }

  /** A sentence for each pattern that protects nothing. */
  async uncheckedPatterns(checkpoint: Checkpoint): Promise<string[]> {
    const sentences: string[] = [];
    for (const pattern of this.patterns(checkpoint)) {
      const isUsed = [...this.baseline.keys()].some(await matcherFor([pattern]));
      const problem = patternProblem(pattern) ?? (isUsed ? "" : MATCHES_NOTHING);
      if (problem) sentences.push(`The protected pattern \`${pattern}\` ${problem}, so it is not checked.`);
    }
    return sentences;
  }

  private patterns(checkpoint: Checkpoint): string[] {
    const { protect = [], constraints = [] } = this.record;
    const recorded = protectedPatterns(constraints.filter(({ isRetired }) => !isRetired));
    const written = protectedPatterns(checkpoint.constraints.filter(({ struck }) => !struck));
    return [...new Set([...protect, ...recorded, ...written])];
  }

  /** A save reads only the sessions since the last save. This reads all of them, back to the owner's last save. */
  private async readEvidence(
    current: StoredCheckpoint,
    sessions: SessionRecord[],
    transcript?: string,
  ): Promise<SessionEvidence | undefined> {
    const scan = new Scan(this.project, [], READ_LIMITS.command);
    for (const session of sessions) scan.add({ ...session, startedFor: current.path });
    const stored = current.withText(writeFrontMatter(current.text ?? "", { updated: this.record.evidenceSince }));
    const tree = await readWorkTree(current.root);
    const request = { stored, tree, isCommitted: false, withOtherSessions: true, notes: [] };
    return (await evidenceFrom(scan, transcript)(request)).session;
  }
}
