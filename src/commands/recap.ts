// All that a model needs to look up before it writes a checkpoint, in one call.

import { escapeForPrompt } from "../base/text.js";
import { describeGit, recapOf } from "../briefing/recap.js";
import { readUnclosed } from "../checkpoint/catalog.js";
import { activeByAge, parseFile } from "../checkpoint/entries.js";
import type { Project } from "../checkpoint/project.js";
import { TEMPLATES } from "../checkpoint/scaffold.js";
import { noteSeen } from "../checkpoint/seen.js";
import { readWorkTree } from "../git/work-tree.js";
import { findFence } from "../validator/checkpoint/fence.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { linesFor } from "../workflow/brief.js";
import { chooseEntry } from "../workflow/choose.js";
import { tryReadSession } from "../workflow/past-sessions.js";
import { workOfSession, workSinceSave } from "../workflow/task-work.js";
import { knownOf } from "../workflow/tasks.js";

export interface Recapped {
  checkpoint: string | null;
  others: string[];
  branch: string | null;
  head: string | null;
  uncommitted: string[];
  text: string;
  notes: string[];
}

const RECAP_BYTES = 6000;

export async function recap(project: Project, transcript: string | undefined): Promise<Recapped> {
  const tree = await readWorkTree(project.root);
  const active = await activeByAge(project, tree, readUnclosed(project));
  const session = tryReadSession(project, transcript);
  const { entry: own, why } = await chooseEntry(project, "recap", active, await knownOf(project, session));
  const others = active.filter((entry) => entry !== own);
  const isSinceSave = own && why !== "fed";
  const work =
    session &&
    (isSinceSave ? (await workSinceSave(project, own, [session])).work : await workOfSession(project, session));
  if (own) noteSeen({ root: project.root, path: own.path, transcript: session?.file }, await parseFile(own));
  const uncommitted = [...tree.dirty.keys()];
  const isChinese = session?.summary.messages.some(
    ({ text }) => /\p{sc=Han}{2}/u.test(text) && !/\p{sc=Hiragana}/u.test(text),
  );
  const body = own?.text && (await maskSecrets(own.text.slice(findFence(own.text)?.end))).masked;

  const parts = [
    own
      ? `${session ? "This session's" : "The latest"} checkpoint is ${own.path}. Update it, unless it is about another task.`
      : "This session has no checkpoint yet.",
    others.length > 0 &&
      ["Other active checkpoints. If one is about this task, read it and update it:", ...(await linesFor(others))].join(
        "\n",
      ),
    `## Git\n${describeGit(tree, 1500)}`,
    `## ${isSinceSave ? "Since the save" : "This session"}\n${
      work
        ? (await recapOf(work.summary))(RECAP_BYTES)
        : session
          ? "Nothing has happened."
          : "No transcript of this session can be read. Reread the user's messages in this conversation."
    }`,
    body
      ? `## The checkpoint as it stands\n\n${body.trim()}`
      : `## The template\n\n${TEMPLATES[isChinese ? "zh" : "en"]}`,
  ];
  return {
    checkpoint: own?.path ?? null,
    others: others.map(({ path }) => path),
    branch: tree.branch ?? null,
    head: tree.head ?? null,
    uncommitted,
    text: escapeForPrompt(parts.filter(Boolean).join("\n\n")),
    notes: tree.notes,
  };
}
