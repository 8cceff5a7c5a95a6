// The notes that `save` prints. They are not findings, because the author may have intended each of these things.

import { oneLine, printable } from "../base/text.js";
import type { WorkTree } from "../git/work-tree.js";
import { omittedRules } from "../session/stated-rules.js";
import { type Checkpoint, entriesOf, type Item, savedAtOf } from "../validator/checkpoint/model.js";
import { maskerOf } from "../validator/checkpoint/secrets.js";
import { lossesOf } from "../validator/evidence/continuity.js";
import type { Review } from "../validator/evidence/review.js";
import type { RunOutcome } from "../validator/evidence/session.js";
import { hasCheckpointName } from "./catalog.js";
import { describeProblem, ignoredByAccident } from "./exposure.js";
import { lockPathOf } from "./locks.js";
import { withPersonalSettings } from "./personal-settings.js";
import { privacyOf } from "./privacy.js";
import type { Project } from "./project.js";

export async function notesOnSave(
  project: Project,
  tree: WorkTree,
  path: string,
  review: Review,
  wasConflicted = false,
): Promise<string[]> {
  const { directory } = project.settings;
  const { doneItems, details } = lossesOf(review.checkpoint, review);
  const isListed = [path, lockPathOf(path)].every((file) => tree.files.has(file));
  const ignored = isListed ? undefined : await ignoredByAccident(project, path);
  const isLoaded = path.startsWith(`${directory}/`) && hasCheckpointName(path);
  return [
    await askAboutRules(project, review),
    describeUnconfirmedRuns(review),
    listed("These Done items of the last save are gone. If you did not mean that, put them back:", doneItems, 10),
    listed("These decisions have lost a number or an exception. If it still holds, put it back:", details, 10),
    wasConflicted
      ? `The merge conflict is settled. Now run: git add ${path} ${lockPathOf(path)}`
      : review.lockProblem && "The previous lock was damaged, so drift since the last save is unknown.",
    describeLooseEnds(path, review),
    ignored && describeProblem(ignored),
    !isLoaded &&
      `Only a handoff.md under ${directory}/ is loaded into new sessions. Open this one with \`resume ${path}\`.`,
  ].filter((note): note is string => Boolean(note));
}

const DOUBTS: Record<NonNullable<RunOutcome["doubt"]>, string> = {
  unfinished: "its last run was not seen to finish",
  piped: "a pipe hid its exit code, and its output does not show the result",
  "no-exit-code": "the transcript has no exit code for this command alone",
  wrapped: "it may have last run behind a wrapper, which hides the result",
  different: "its last run had other arguments, or ran in an unknown folder",
};

/** The runs that new Done items cite, and that are recorded on the author's word alone. */
function describeUnconfirmedRuns({ done, session }: Review): string | undefined {
  const spans = done
    .flatMap(({ isNew, evidence }) => (isNew ? evidence : []))
    .flatMap(({ citation, verdict }) => (citation.kind === "run" && verdict === "attested" ? citation.span : []));
  const lines = [...new Set(spans)].map((span) => {
    const run = session?.runs.get(span);
    const reason = run?.doubt ? DOUBTS[run.doubt] : `its last run ${run?.result}, which is not what the item reports`;
    return `\`${oneLine(span, 150)}\`: ${run ? reason : "no transcript of this session could be read"}`;
  });
  return listed("These runs could not be confirmed, so they are saved as attested (your word only):", lines, 10, "");
}

/**
 * The items that a finished task would not have: work in progress, blockers, and steps that are not ticked or struck
 * out.
 */
export function openItemsOf(checkpoint: Checkpoint): Item[] {
  return (["In Progress", "Blocked", "Next Steps"] as const)
    .flatMap((section) => entriesOf(checkpoint, section))
    .filter(({ checked, source }) => !checked && !/^(?:\S+\s+)?(?:\[ \] )?~~/.test(source));
}

function describeLooseEnds(path: string, { checkpoint, closingAs, done }: Review): string | undefined {
  if ((closingAs ?? checkpoint.frontMatter.status) !== "done") return undefined;
  const open = openItemsOf(checkpoint).map(({ section, text }) => `${section}: ${text}`);
  const failed = done
    .flatMap(({ isNew, evidence }) => (isNew ? [] : evidence))
    .flatMap(({ verdict, citation }) => (verdict === "outdated" ? [citation.span] : []));
  const lists = [
    listed("It is closed with these still open:", open, 10),
    listed("Done cites these checks, which have since failed or gone out of date:", [...new Set(failed)], 10),
  ].filter(Boolean);
  const remedy = `To reopen it, set \`status: active\` in its front matter and run \`save ${path}\`.`;
  return lists.length > 0 ? [...lists, remedy].join("\n") : undefined;
}

export function describeUnseen(path: string, items: string[]): string | undefined {
  const heading = `${path} has been saved by somebody else since this session saw it, and this text would drop what they added. Read the file, keep what still holds, and send the text again:`;
  return listed(heading, items, 10);
}

/** Most sentences that sound like rules are not rules, so this only asks. */
async function askAboutRules(
  project: Project,
  { session, checkpoint, closingAs }: Review,
): Promise<string | undefined> {
  const savedAt = savedAtOf(checkpoint.frontMatter);
  const messages = (session?.messages ?? []).filter(({ time = Infinity }) => time > savedAt);
  // Messages from other sessions are quoted only if the settings allow recaps.
  const mayQuoteAll =
    messages.every(({ isOwn }) => isOwn) || privacyOf((await withPersonalSettings(project)).settings).mayQuote;
  const said = messages.filter(({ isOwn }) => isOwn || mayQuoteAll).map(({ text }) => printable(text));
  const omitted = omittedRules(
    said,
    [...checkpoint.items, ...checkpoint.constraints].map(({ text }) => text),
  ).slice(-5);
  if (omitted.length === 0 || closingAs) return undefined;
  const question =
    "The user said these, and the checkpoint does not. If one is a rule that outlasts this session, add it to Constraints and save again:";
  return listed(question, omitted.map(await maskerOf(said.join("\n"))), 5);
}

function listed(heading: string, texts: string[], most: number, quote = '"'): string | undefined {
  const lines = texts.slice(0, most).map((text) => `  ${quote}${oneLine(text, 300)}${quote}`);
  return texts.length > 0
    ? [heading, ...lines, ...(texts.length > most ? [`  and ${texts.length - most} more`] : [])].join("\n")
    : undefined;
}
