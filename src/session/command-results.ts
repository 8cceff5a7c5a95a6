// What a session's shell lines did: its checks with their outcomes, and the commands whose effects outlast it.

import { type Step, stepsOf } from "../shell/parse.js";
import { isRunner } from "../shell/runners.js";
import type { RunnerSummary } from "../validator/evidence/session.js";
import { outcomeOf } from "./outcomes.js";
import type { SessionSummary } from "./summary.js";

export interface Check {
  command: string;
  result: "passed" | "failed" | "unknown";
  summary?: string;
  output: string;
  /** That of its whole line. */
  exit?: number;
  time: number;
}

export interface CommandResults {
  /** The last outcome of each distinct check, newest first. */
  checks: Check[];
  /** Newest first. */
  lasting: { command: string; hasFailed: boolean }[];
}

const MOST_CHECKS = 5;
const SCRIPT =
  /^(?:npm|pnpm|yarn|bun|make|just|mise|task|node|deno|go|cargo) (?:\S+ ){0,3}?(?:--)?(?:test|lint|(?:type)?check|build|verify|ci|vet|clippy)\b/;
const LASTING = [
  /^git (?:commit|push|pull|merge|rebase|reset|revert|restore|checkout|switch|cherry-pick|stash(?! list| show)|tag(?= \w| -[ad])|branch -[dDmM]|worktree add)(?: |$)/,
  /^gh (?:pr|issue|release) (?:create|merge|close|comment|edit|review|ready)\b/,
  /^(?:sudo )?(?:npm|pnpm|yarn|bun|pip3?|uv|uv pip|poetry|cargo|go|gem|bundle|composer|brew|apt|apt-get) (?:-\S+ )*(?:i|ci|(?:un)?install|add|remove|get)(?: |$)/,
  /^(?:terraform|tofu|pulumi|kubectl|helm|docker|docker compose|alembic|prisma db|supabase db) (?:apply|destroy|up|upgrade|install|push)\b/,
  // A script or a subcommand by its name, as in `npm run db:migrate`, `./deploy.sh` or `python manage.py migrate`.
  /^(?!(?:git|gh|cat|ls|cd|sed|rg|e?grep|find|head|tail|nl|wc|echo|mkdir|rm|cp|mv|chmod) )(?:\S+ ){0,3}?(?:\S*[/:.])?(?:migrate|deploy|publish)(?::\S+|\.sh)?(?: |$)/,
];

export function commandResultsOf({ checkRuns, sideEffectRuns }: SessionSummary): CommandResults {
  const lasting = sideEffectRuns.toReversed().flatMap((run) => {
    const line = stepsOf(run.command, "/");
    const steps = line.filter(
      ({ words }) => !isRunner(words) && LASTING.some((pattern) => pattern.test(words.join(" "))),
    );
    return steps
      .reverse()
      .map((step) => ({ command: asTyped(step), hasFailed: Boolean(run.exit) && step.decidesExit }));
  });
  return { checks: lastChecks(checkRuns), lasting };
}

function asTyped({ written }: Step): string {
  return written.map((word) => (/\s/.test(word) ? `'${word}'` : word)).join(" ");
}

function lastChecks(runs: SessionSummary["checkRuns"]): Check[] {
  const checks = new Map<string, Check>();
  for (const run of runs.toReversed()) {
    if (checks.size >= MOST_CHECKS) break;
    const line = stepsOf(run.command, "/");
    for (const step of line.toReversed()) {
      const key = step.words.join(" ");
      if (checks.has(key) || key === "npm ci" || !(isRunner(step.words) || SCRIPT.test(key))) continue;
      const { result, summaries } = outcomeOf([step], line, run);
      if (result !== "skipped")
        checks.set(key, {
          command: asTyped(step),
          result,
          summary: summaryLine(summaries),
          output: run.output,
          exit: run.exit,
          time: run.time,
        });
    }
  }
  return [...checks.values()].slice(0, MOST_CHECKS);
}

/** A command may print several summaries, and the last may be of no interest, as that of cargo's empty doc-tests. */
function summaryLine(summaries: RunnerSummary[]): string | undefined {
  const counts = summaries.flatMap((summary) => summary.counts?.passed || []);
  if (summaries.some(({ ok }) => !ok)) return summaries.findLast(({ ok }) => !ok)?.text;
  if (counts.length > 1) return `${counts.reduce((sum, each) => sum + each)} passed in all`;
  return (summaries.find((summary) => summary.counts?.passed) ?? summaries.at(-1))?.text;
}
