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
  /^(?:get|list|ls|ps|describe|show|view|read|cat|tail|logs?|history|explain|status|is-\w+|top|inspect|search|filter|(?:start-)?query|watch|wait|checks|diff|plan|preview|output|validate|fmt|lint|template|synth|build|init|dev|auth|login|config|whoami|version|help|clone|checkout|download|port-forward)(?:-|$)/;
const WRITING_VERB =
  /^(?:create|add|delete|remove|rm|destroy|(?:re|un)?set|update|deploy|apply|(?:un)?install|upgrade|(?:re)?start|stop)\b/;
/** In these programs, only the name of a group of commands can come before the verb. */
const VERB_COMES_FIRST = /^(?:kubectl|helm|terraform|tofu|cdk|gsutil|systemctl|docker|podman|pm2)$/;
const GROUP = /^(?:rollout|repo|dependency|plugin|state|workspace|compose|container|image|network|volume|system)$/;
/** Most options take a value, as in `--context dev`. A flag is either listed here, or followed by an obvious verb. */
const TAKES_VALUE = /^-(?![Aq]$|-(?:no-.*|user|quiet|debug)$)[^=]+$/;
const OBVIOUS_VERB = /^(?:get|list|ls|cat|describe|diff)$/;

const FILE_COMMAND = /^(?:mkdir|rm|cp|mv|ln|chmod|chown|touch) /;
const EDITS_IN_PLACE =
  /^sed (?:\S+ )*?-(?:[Enr]*i|-in-place)|^find .*-(?:delete|exec(?:dir)? (?!(?:cat|grep|ls|wc) ))/s;

/** The target of scp or rsync is the last operand, and options may follow it. */
const REMOTE_TARGET = /^\S+ (?:-\S* )*[^-]\S* (?:\S+ )*?[^\s/:-][^\s/:]+:\S* (?:-\S* (?:[^-]\S* )?)*$/;

const TOOL_WRITES =
  /^(?:create|add|upsert|save|update|delete|remove|archive|cancel|close|send|post|reply|comment|invite|submit|approve|assign|transition|merge|fork|push|publish|deploy|upload|apply|trigger|refund)$/i;
/** Editors and other local tools use these verbs too, so they count only with a noun that belongs to a service. */
const TOOL_MAY_WRITE = /^(?:insert|write|edit|modify|set|put|patch|move|rename|execute|run|restart)$/i;
const SERVICE_NOUN =
  /^(?:issue|ticket|pull|review|comment|message|page|record|row|sql|workflow|pipeline|job|service)s?$/i;
const TOOL_READS = /^(?:get|list|search|find|read|fetch|view|describe)$/i;
/** These tools have a noun that is spelt like a verb, as in `workflow_run_list`, or act only on this machine. */
const HARMLESS_TOOL =
  /run_(?:get|list)$|^apply_patch$|^(?:multi|notebook|web)[_.]|(?:^|_)(?:browser|todo|filesystem|serena)_/;

/** A script or a subcommand with one of these names, as in `npm run db:migrate` or `./deploy.sh`. */
const named = (names: string): RegExp =>
  new RegExp(`^(?!git )(?:\\S+ ){0,3}?(?:\\S*[/:.])?(?:${names})(?:[:_-][\\w:-]+)?(?:\\.(?:sh|py|m?[jt]s))? `);

const KINDS: [RegExp, SideEffectKind][] = [
  [/^git commit /, "commit"],
  [/^git (?:merge|rebase|revert|cherry-pick) /, "merge"],
  [/^git (?:pull|reset|restore|checkout|switch|clean|stash(?! list| show)|branch -[dDmM]|worktree add) /, "local"],
  [/^git tag (?:\w|-[ads])|^(?:docker|docker[ -]compose|alembic|prisma db) (?:up|down|upgrade|push(?= $))/, "local"],
  [INSTALL, "local"],
  [/^(?:git|docker|podman|gem|supabase db) push |^twine upload /, "remote"],
  [/^ansible-playbook (?!(?:\S+ )*?(?:-C|--(?:syntax-)?check|--list-\w+|--version) )/, "remote"],
  [named("migrate"), "local"],
  [named("deploy|publish"), "remote"],
];

/** Every command that `sideEffectOf` accepts has one of these words. */
export const SIDE_EFFECT_WORD = new RegExp(
  `\\b(?:${CLIENTS}|git|ssh|scp|rsync|curl|ansible|c?i|(?:un)?install|add|remove|get|up(?:grade|load)?|down|push)\\b|migrate|deploy|publish`,
);

export function sideEffectOf(words: string[], isWrapped = false): SideEffectKind | undefined {
  // Only the start of a long argument, such as a commit message, can matter, and its words are not the command's.
  const text = words
    .slice(0, 100)
    .map((word) => `${word.slice(0, 200).replace(/\s/g, "_")} `)
    .join("");
  if (READ_ONLY.test(text) || isCheck(words) || FILE_COMMAND.test(text) || / --(?:help|dry-run\S*) /.test(text))
    return undefined;
  if (words[0] === "ssh") return changesServer(words) ? "remote" : undefined;
  if (/^(?:scp|rsync) /.test(text)) return REMOTE_TARGET.test(text) ? "remote" : undefined;
  if (/^(?:curl|gh api|glab api) /.test(text)) return isWritingRequest(text) ? "remote" : undefined;
  if (CLIENT.test(text)) return hasReadingVerb(words) || /^\S+ (?:--version|-v) $/.test(text) ? undefined : "remote";
  const kind = KINDS.find(([pattern]) => pattern.test(text))?.[1];
  if (kind || isWrapped) return kind;
  const wrappedKinds = commandsWrappedBy(words).map((each) => sideEffectOf(each, true));
  return wrappedKinds.find(Boolean);
}

/** A name may be spelt like a verb, as in `helm uninstall search`, so a word counts only where a verb can stand. */
function hasReadingVerb([program = "", ...args]: string[]): boolean {
  const isValue = (word: string, index: number): boolean =>
    TAKES_VALUE.test(args[index - 1] ?? "") && !OBVIOUS_VERB.test(word);
  const operands = args.filter((word, index) => !word.startsWith("-") && !isValue(word, index));
  const [first = "", second = first] = operands;
  // The first word after `aws` is a service, such as `logs`.
  if (program === "aws") return READING_VERB.test(second);
  if (READING_VERB.test(first)) return true;
  if (first === "exec") return OBVIOUS_VERB.test(args[args.indexOf(args.includes("--") ? "--" : second) + 1] ?? "");
  if (VERB_COMES_FIRST.test(program) && !GROUP.test(first)) return false;
  const path = operands.slice(0, /^(?:gcloud|az|doctl|wrangler|fly|flyctl|pulumi)$/.test(program) ? 5 : 2);
  return path.some((word) => READING_VERB.test(word)) && !path.some((word) => WRITING_VERB.test(word));
}

function changesServer([, ...args]: string[]): boolean {
  const hasValue = /^-[46ACfnNqtTv]*[bcDEFiJlLmoOpRSW]$/;
  const host = args.findIndex((word, index) => !word.startsWith("-") && !hasValue.test(args[index - 1] ?? ""));
  const steps = stepsOf(args.slice(host + 1).join(" "), "/");
  // With no command, ssh may be running a script from its input, unless it opens a tunnel or tests a git login.
  if (steps.length === 0)
    return host >= 0 && !args.some((word) => /^-[a-zA-Z]{0,3}N[a-zA-Z]?$|^git(?:@|hub|lab)/.test(word));
  return host >= 0 && !steps.every(onlyReads);
}

function onlyReads({ words: all, files }: Step): boolean {
  const start = all.findIndex((word, index) => !/^(?:sudo$|-)/.test(word) && all[index - 1] !== "-u");
  const words = all.slice(start);
  const text = `${words.join(" ")} `;
  if (files.some((file) => file !== "/dev/null") || FILE_COMMAND.test(text) || EDITS_IN_PLACE.test(text)) return false;
  return READ_ONLY.test(text) || isCheck(words) || (hasReadingVerb(words) && !sideEffectOf(words));
}

function isWritingRequest(text: string): boolean {
  const isLocal = / (?:--url=|\$\{\w+:?-)?(?:\w+:\/\/)?(?:[^\s@]+@)?(?:(?:[\w-]+\.)*localhost|127\.0\.0\.1)\b/.test(
    text,
  );
  if (isLocal || /graphql (?!.*mutation)| -[fiLksSv]*G/.test(text)) return false;
  const method = / (?:-[a-zA-Z]*X|--request|--method)[ =]?(\w+)/.exec(text)?.[1];
  // Short options may be joined to each other and to a value, as in `-sd@order.json`.
  const body = text.startsWith("curl")
    ? / -(?:[fgikLNsSv]*[dFT]|-(?:data|json|form|upload-file))/
    : / -(?:[fF]|-(?:(?:raw-)?field|input))/;
  return method ? !/^(?:GET|HEAD|OPTIONS)$/i.test(method) : body.test(text);
}

/**
 * An MCP tool is named after its server and then its action, as in `mcp__linear__create_issue`. An agent's own tools,
 * such as `update_plan`, have nothing before the verb.
 */
export function isRemoteTool(name: string): boolean {
  const words = name.replace(/^.*__/, "_").split(/[_./-]|(?<=[a-z])(?=[A-Z])/);
  const namesService = words.some((word) => SERVICE_NOUN.test(word));
  const writes = (word: string): boolean => TOOL_WRITES.test(word) || (namesService && TOOL_MAY_WRITE.test(word));
  const verb = words.find((word, index) => TOOL_READS.test(word) || (index > 0 && writes(word)));
  return /[_./-]/.test(name) && writes(verb ?? "") && !HARMLESS_TOOL.test(name);
}
