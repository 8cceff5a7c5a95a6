import { wording } from "../base/text.js";
import type { Citation } from "../checkpoint/model.js";

/** What every host's transcript is reduced to. `ok` is absent when the host did not record how a command ended. */
export type SessionEvent =
  | { type: "ran"; command: string; ok?: boolean }
  | { type: "said"; text: string }
  | { type: "read" | "changed"; path: string };

export interface LastRun {
  outcome: "passed" | "failed" | "unknown";
  /** A source file that was edited afterwards. */
  outdatedBy?: string;
}

/** What a transcript says about a checkpoint's runs and quotes, by span. */
export interface SessionEvidence {
  runs: Map<string, LastRun>;
  quotes: Set<string>;
  read: Set<string>;
  changed: Set<string>;
}

/** Keeps only what bears on `citations`, so memory does not grow with the transcript. */
export async function readEvidence(
  events: AsyncIterable<SessionEvent>,
  citations: Citation[],
): Promise<SessionEvidence> {
  const session: SessionEvidence = { runs: new Map(), quotes: new Set(), read: new Set(), changed: new Set() };
  const spans = (kind: Citation["kind"]): string[] =>
    citations.filter((each) => each.kind === kind).map(({ span }) => span);
  const commands = spans("run").map((span) => ({ span, line: parseLine(span) }));
  const quotes = new Map(spans("user").map((span) => [span, span.split(/…+|\.{3}/).map(wording)]));

  for await (const event of events) {
    if (event.type === "ran") {
      const ran = parseLine(event.command);
      for (const { span, line } of commands) {
        const outcome = outcomeOf(line, ran, event.ok);
        if (outcome) session.runs.set(span, { outcome });
      }
    } else if (event.type === "said") {
      const said = quotes.size > 0 ? wording(event.text) : "";
      for (const [span, parts] of quotes) {
        if (parts.join("") !== "" && parts.every((part) => said.includes(part)) && quotes.delete(span))
          session.quotes.add(span);
      }
    } else {
      session[event.type].add(event.path);
      if (event.type === "changed" && !/\.(?:md|txt|rst)$/i.test(event.path)) {
        for (const run of session.runs.values()) run.outdatedBy ??= event.path;
      }
    }
  }
  return session;
}

interface ShellLine {
  commands: string[];
  /** Only `&&` joins them, so that exit code 0 speaks for every one. */
  isChain: boolean;
}

const REDIRECTION = /\s*(?:\d?>&\d|[&\d]?>>? ?[^\s&|;]+)/g;
const PREFIX = /^(?:\w+=\S* |time |timeout \S+ )+/;

function parseLine(line: string): ShellLine {
  const [script = "", heredoc] = line
    .slice(0, 10_000)
    .replace(/^\$ |\\\n|^\s*#.*\n/gm, "")
    .split("<<");
  const pieces =
    script
      .replace(REDIRECTION, "")
      .trim()
      .match(/(?:'[^']*'|"[^"]*"|[^&|;\n])+|&&\s*|[&|;\n]/g) ?? [];
  const isOperator = (piece: string): boolean => /^[&|;\n]/.test(piece);
  return {
    commands: pieces
      .filter((piece) => !isOperator(piece))
      .map((piece) => piece.replace(/["']/g, "").replace(/\s+/g, " ").trim()),
    isChain: heredoc === undefined && pieces.filter(isOperator).every((operator) => operator.startsWith("&&")),
  };
}

function outcomeOf(cited: ShellLine, ran: ShellLine, ok: boolean | undefined): LastRun["outcome"] | undefined {
  const isHeld = (command: string): boolean =>
    ran.commands.some((each) => each === command || each.replace(PREFIX, "") === command);
  if (cited.commands.length === 0 || !cited.commands.every(isHeld)) return undefined;
  if (ok === undefined || !ran.isChain) return "unknown";
  if (ok) return "passed";
  // A search exits 1 when it finds nothing, which may be the very result that is claimed.
  if (/^(?:git grep|grep|rg) /.test(ran.commands[0] ?? "")) return "unknown";
  // In a longer chain, any other command may be the one that failed.
  return ran.commands.length === cited.commands.length ? "failed" : "unknown";
}
