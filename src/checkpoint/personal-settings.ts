// A user's personal settings are in git's config, because some hooks do not inherit the shell's environment.

import { explain } from "../base/errors.js";
import { oneLine, printable } from "../base/text.js";
import { git, NOT_INSTALLED } from "../git/git.js";
import type { Author } from "../git/history.js";
import { type Project, withSettings, withWarning } from "./project.js";

export const PERSONAL = ["feed", "recap", "autosave"] as const;

/** Each setting's values, the strictest first. */
const VALUES = { feed: ["off", "pointer", "full"], recap: [false, true], autosave: [false, true] };

/** The time limit for reading git's config. The whole briefing must be ready within five seconds. */
const WITHIN_MS = 1400;

/** If git's config and the project's file disagree, the stricter value wins. Environment variables override both. */
export async function withPersonalSettings(project: Project): Promise<Project> {
  let listing: string;
  try {
    const args = ["config", "-z", "--show-origin", "--get-regexp", "^handoff\\.|^user\\.email$"];
    listing = await git(project.root, args, { mayFindNothing: true, timeoutMs: WITHIN_MS });
  } catch (error) {
    if (explain(error) === NOT_INSTALLED) return project;
    const cautious = withSettings(project, { recap: false }, "git's config, which cannot be read");
    const warning = `Your settings in git's config cannot be read, so no recap is given: ${explain(error)}.`;
    return withWarning(cautious, warning);
  }
  // <origin>\0<key>\n<value>\0. As in git, a key with no value is true, and the last of several values counts.
  const entries = [...listing.matchAll(/(?:file)?:?([^\0]*?):?\0([^\0\n]+)(?:\n([^\0]*))?\0/g)];
  const emails = [process.env.GIT_AUTHOR_EMAIL, entries.findLast((entry) => entry[2] === "user.email")?.[3]];
  project = { ...project, emails: emails.flatMap((email) => email?.trim().toLowerCase() || []) };
  for (const name of PERSONAL) {
    const [, origin, key, written = "true"] = entries.findLast((entry) => entry[2] === `handoff.${name}`) ?? [];
    if (!key) continue;
    const values: (string | boolean)[] = VALUES[name];
    const source = `${key} in ${origin}`;
    const rank = rankOf(written.trim().toLowerCase(), values);
    if (rank < 0) {
      const wrong = oneLine(printable(written), 40);
      const warning = `${source} is "${wrong}", not one of ${values.join(", ")}; it counts as ${values[0]}.`;
      project = withWarning(project, warning);
    }
    const isOverridden = project.sources[name]?.startsWith("HANDOFF_");
    if (!isOverridden && Math.max(rank, 0) <= values.indexOf(project.settings[name]))
      project = withSettings(project, { [name]: values[Math.max(rank, 0)] }, source);
  }
  return project;
}

/** Git's words for false mean the first value, and its words for true mean the last value. */
function rankOf(word: string, values: (string | boolean)[]): number {
  if (/^(?:false|no|off|0|)$/.test(word)) return 0;
  return /^(?:true|yes|on|1)$/.test(word) ? values.length - 1 : values.indexOf(word);
}

/** False if git does not know the user's email address, because then authors cannot be told apart. */
export function isSomebodyElse({ emails = [] }: Project, author: Author | undefined): boolean {
  return author !== undefined && emails.length > 0 && !emails.includes(author.email);
}
