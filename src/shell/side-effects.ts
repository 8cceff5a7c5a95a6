// Recognises the commands that a later session must not repeat by accident.

import { type Step, stepsOf } from "./parse.js";
import { commandsWrappedBy, INSTALL, isCheck, READ_ONLY } from "./programs.js";

/** A `remote` effect is outside this machine. A `merge` brings other commits into the work tree. */
export type SideEffectKind = "remote" | "commit" | "merge" | "local";

/** The clients of a cloud or a code host have too many verbs to list, so every verb counts unless it only reads. */
const CLIENTS =
  "gh|glab|aws|gcloud|gsutil|az|doctl|kubectl|helm|terraform|tofu|pulumi|cdk|fly(?:ctl)?|heroku|vercel|netlify|wrangler|firebase|railway";
const CLIENT = new RegExp(`^(?:${CLIENTS}) `);
const READING_VERB =
  /^(?:get|list|ls|ps|describe|show|view|read|cat|tail|logs?|journalctl|status|is-\w+|top|inspect|search|query|watch|wait|checks|diff|plan|preview|output|validate|fmt|lint|template|synth|build|init|dev|auth|login|config|whoami|version|help|clone|checkout|download|port-forward)(?:-|$)/;

/** A script or a subcommand with one of these names, as in `npm run db:migrate` or `./deploy.sh`. */
const named = (names: string): RegExp =>
  new RegExp(`^(?!git )(?:\\S+ ){0,3}?(?:\\S*[/:.])?(?:${names})(?:[:_-][\\w:-]+)?(?:\\.(?:sh|py|m?[jt]s))? `);

const KINDS: [RegExp, SideEffectKind][] = [
  [/^git commit /, "commit"],
  [/^git (?:merge|rebase|revert|cherry-pick) /, "merge"],
  [/^git (?:pull|reset|restore|checkout|switch|clean|stash(?! list| show)|branch -[dDmM]|worktree add) /, "local"],
  [/^git tag (?:\w|-[ads])|^(?:docker|docker[ -]compose|alembic|prisma db) (?:up|down|upgrade|push(?= $))/, "local"],
  [INSTALL, "local"],
  [/^(?:git|docker|podman|gem|supabase db) push |^twine upload |^(?:scp|rsync) .* [^\s/:]{2,}:\S* $/, "remote"],
  [named("migrate"), "local"],
  [named("deploy|publish"), "remote"],
];

/** Every command that `sideEffectOf` accepts has one of these words. */
export const SIDE_EFFECT_WORD = new RegExp(
  `\\b(?:${CLIENTS}|git|ssh|scp|rsync|curl|c?i|(?:un)?install|add|remove|get|up(?:grade|load)?|down|push)\\b|migrate|deploy|publish`,
);

export function sideEffectOf(words: string[], isWrapped = false): SideEffectKind | undefined {
  // Only the start of a long argument, such as a commit message, can matter, and its words are not the command's.
  const text = words
    .slice(0, 100)
    .map((word) => `${word.slice(0, 200).replace(/\s/g, "_")} `)
    .join("");
  if (READ_ONLY.test(text) || isCheck(words) || /^(?:mkdir|rm|cp|mv|chmod|touch) | --(?:help|dry-run\S*) /.test(text))
    return undefined;
  if (words[0] === "ssh") return changesServer(words) ? "remote" : undefined;
  if (/^(?:curl|gh api|glab api) /.test(text)) return isWritingRequest(text) ? "remote" : undefined;
  if (CLIENT.test(text)) return hasReadingVerb(words) || /^\S+ (?:--version|-v) $/.test(text) ? undefined : "remote";
  const kind = KINDS.find(([pattern]) => pattern.test(text))?.[1];
  if (kind || isWrapped) return kind;
  const wrappedKinds = commandsWrappedBy(words).map((each) => sideEffectOf(each, true));
  return wrappedKinds.find(Boolean);
}

function hasReadingVerb(words: string[]): boolean {
  const operands = words.filter((word) => !word.startsWith("-")).slice(0, 5);
  const verb = operands.find(
    (word) =>
      READING_VERB.test(word) || /^(?:create|delete|set|update|deploy|apply|install|upgrade|restart)\b/.test(word),
  );
  return READING_VERB.test(verb ?? "");
}

/** With no command in its words, ssh may be running a script from its input. */
function changesServer([, ...args]: string[]): boolean {
  const host = args.findIndex((word, index) => !word.startsWith("-") && !/^-[bFiJlLopR]$/.test(args[index - 1] ?? ""));
  const steps = stepsOf(args.slice(host + 1).join(" "), "/");
  const isHarmless = ({ words, files }: Step): boolean =>
    files.every((file) => file === "/dev/null") &&
    (isCheck(words) || hasReadingVerb(words) || (READ_ONLY.test(words.join(" ")) && !words.includes("-i")));
  return host >= 0 && !args.includes("-T") && (steps.length === 0 || !steps.every(isHarmless));
}

function isWritingRequest(text: string): boolean {
  if (/\b(?:localhost|127\.0\.0\.1)\b|graphql (?!.*mutation)| -G /.test(text)) return false;
  const method = / (?:-[a-zA-Z]*X|--request|--method)[ =]?(\w+)/.exec(text)?.[1];
  const body = text.startsWith("curl") ? / (?:-[dFT]|--(?:data\S*|json|form)) / : / (?:-[fF]|--(?:\S*field|input)) /;
  return method ? !/^(?:GET|HEAD|OPTIONS)$/i.test(method) : body.test(text);
}

/**
 * An MCP tool is named after its server and then its action, as in `mcp__linear__create_issue`. An agent's own tools,
 * such as `update_plan`, have nothing before the verb.
 */
export function isRemoteTool(name: string): boolean {
  const action = name
    .replace(/^.*__/, "_")
    .replace(/[A-Z]/g, "_$&")
    .replace(/^(?=_[A-Z])_/, "");
  const verb =
    /(?:^|[_./-])(?:get|list|search|read|fetch)(?![a-z])|[_./-](create|update|delete|add|remove|save|send|post|reply|merge|close|push|publish|deploy|upload|apply|transition|assign)(?![a-z])/i;
  return /[_./-]/.test(name) && verb.exec(action)?.[1] !== undefined;
}
