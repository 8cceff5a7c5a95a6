// Converts Claude Code's records to events.

import { type Json, listOf } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { Calls, openTodos, type ToolKinds } from "../calls.js";
import { contentOf, fromAnswers, fromHook, fromModel, fromUser, ifOurs, injected, promptOf } from "../messages.js";

const TOOLS: ToolKinds = {
  Bash: "run",
  PowerShell: "run",
  Read: "read",
  Write: "changed",
  Edit: "changed",
  MultiEdit: "changed",
  NotebookEdit: "changed",
  TodoWrite: "todos",
  Task: "subagent",
  Agent: "subagent",
  Workflow: "subagent",
  Monitor: "subagent",
};
const INJECTED = injected(
  "local-command-\\w+",
  "bash-(?:input|stdout|stderr)",
  "ide_\\w+",
  "command-(?:name|message|args)",
  "(?:task|bash|agent)-notification",
  "(?:teammate|agent|cross-session)-message",
  "(?:user-prompt-submit|session-start|p(?:re|ost)-tool-use)-hook",
  "channel(?= source=)",
);
/** Messages that Claude Code generates with the user's role, in versions that do not mark them as generated. */
const UNMARKED =
  /^(?:(?:\w+ o|O)peration (?:stopped|blocked) by hook|[\w:]+ hook feedback:|Caveat: The messages below were|Unknown (?:slash command|skill): )/;
const NOTIFICATION = /^<(?:task|bash|agent)-notification>/;
/** How versions without `permissionDecision` word a call that the user or the permissions did not allow. */
const DENIAL =
  /^(?:<tool_use_error>)?(?:The user doesn't want to|Permission (?:to|for) [\s\S]*(?:denied|rejected)|Claude requested permissions|.*(?:requires? approval|was blocked\. For security|denied by your permission settings))/;
/** How a call that a hook blocked is worded, unless the hook gave the whole text. */
const HOOK_BLOCK = /^(?:Error: )?(?:(?:Hook )?PreToolUse:\S+ (?:hook|denied)|\S+ operation blocked by hook)/;
const PLAN_TOOL = /^(?:ExitPlanMode|exit_plan_mode)$/;
/** A summary is preceded by an explanation and, in older versions, by the model's draft of the summary. */
const SUMMARY_START =
  /^This session is being continued from .*\s*(?:<system-reminder>[\s\S]*?<\/system-reminder>\s*)?(?:Analysis:\n[\s\S]*?\nSummary:\s*)?/;
const PLAN_START = /^Implement the following plan:\n+/;
/** After a summary or a plan come Claude Code's own instructions to the model. */
const INSTRUCTIONS =
  /\n+(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where)[\s\S]*/;

/** The queue also holds built-in commands, and notes of tasks that have started. */
function isForModel(queued: string): boolean {
  return !/^(?:\/[\w:-]+(?:\s|$)|\{"task_id")/.test(queued);
}

export class Reader {
  private readonly calls = new Calls(TOOLS);
  private readonly tasks = new Map<string, Json>();
  /**
   * The calls that have a "call-started" record, but no record of their own yet. The two records come in either order.
   */
  private readonly announced = new Map<string, Json>();
  private readonly recorded = new Set<string>();
  private queue: string[] = [];
  private lastQueued?: string;
  /**
   * The id of the call that shows the user a plan, until the plan is approved in this session or the model continues.
   */
  private proposal?: string;
  private hasMoved = false;

  constructor(private folder: string | undefined) {}

  *eventsOf(record: Json): Generator<SessionEvent> {
    const { type, attachment } = record;
    if (!record.isSidechain) this.folder = record.cwd ?? this.folder;
    if (type === "assistant") yield* this.assistant(record);
    else if (type === "user") yield* this.user(record);
    else if (type === "call-started" && !this.recorded.has(record.toolUseId))
      this.announced.set(record.toolUseId, record);
    else if (type === "continued-in") yield* this.moveTo(record.continuedInSessionId);
    else if (type === "queue-operation") yield* this.queued(record);
    else if (attachment?.type === "hook_additional_context") yield* fromHook(listOf(attachment.content).join("\n"));
    else if (attachment?.type === "hook_success") yield* ifOurs(contentOf(attachment.content));
    else if (attachment?.type === "queued_command" && !attachment.isMeta) {
      if (contentOf(attachment.prompt) !== this.lastQueued) yield* this.prompt(promptOf(attachment.prompt), attachment);
    }
  }

  /** The events that are known only once the whole transcript has been read. */
  *finalEvents(): Generator<SessionEvent> {
    for (const { toolUseId, name, input } of this.announced.values())
      yield* this.calls.start(toolUseId, name, input, this.folder);
    for (const text of this.queue.filter(isForModel)) yield* this.prompt(text);
    // When a plan is handed to a fresh session, the call that proposed it gets no result.
    if (this.proposal && this.calls.get(this.proposal)) {
      yield* this.result({ tool_use_id: this.proposal, is_error: true }, {});
      yield { type: "ended", how: "finished" };
    }
  }

  /** The session continues in the background under a new id, and its pending work moves with it. */
  private *moveTo(id: Json): Generator<SessionEvent> {
    this.announced.clear();
    this.queue = [];
    this.hasMoved = true;
    yield { type: "ended", how: "finished", detail: `It went on as session ${id}.` };
  }

  private *assistant({ message, cwd, isApiErrorMessage, error, quotaLimits }: Json): Generator<SessionEvent> {
    const text = contentOf(message?.content);
    if (message?.model === "<synthetic>" && text.startsWith("Prompt is too long"))
      return yield { type: "ended", how: "error", detail: text };
    if (isApiErrorMessage) {
      const resetsAt = quotaLimits?.resetsAt * 1000 || undefined;
      return yield { type: "ended", ...endingOf(text), ...(error === "rate_limit" && { how: "limit", resetsAt }) };
    }
    if (message?.model === "<synthetic>") return;
    this.proposal = undefined;
    this.hasMoved = false;
    yield* fromModel(text);
    for (const part of listOf(message?.content).filter((each) => each?.type === "tool_use")) {
      this.announced.delete(part.id);
      this.recorded.add(part.id);
      if (PLAN_TOOL.test(part.name)) this.proposal = part.id;
      yield* this.calls.start(part.id, part.name, part.input, cwd ?? this.folder);
    }
    if (text && message.stop_reason !== "tool_use") yield { type: "ended", how: "finished" };
  }

  /** Tool results, skills, summaries and the model's own plan all have the user's role. */
  private *user(record: Json): Generator<SessionEvent> {
    const text = promptOf(record.message?.content);
    const results = listOf(record.message?.content).filter((part) => part?.type === "tool_result");
    for (const result of results) yield* this.result(result, record);
    if (record.isCompactSummary)
      yield { type: "compacted", summary: text.replace(SUMMARY_START, "").replace(INSTRUCTIONS, "") };
    else if (record.planContent || PLAN_START.test(text)) {
      const [plan = "", feedback = ""] = text.replace(PLAN_START, "").split("\nUser feedback on this plan: ");
      const madeIn = /read the full transcript at: .*?([\w-]+)\.jsonl/.exec(plan)?.[1];
      yield { type: "plan", text: String(record.planContent ?? plan.replace(INSTRUCTIONS, "")), madeIn };
      yield* fromUser(feedback, INJECTED);
    } else if (record.isMeta) yield* ifOurs(text);
    else if (text) {
      for (const [id, { promptUuid }] of this.announced) if (promptUuid !== record.uuid) this.announced.delete(id);
      yield* this.prompt(text, record);
    }
  }

  private *prompt(text: string, { origin, promptSource, thinkingMetadata }: Json = {}): Generator<SessionEvent> {
    const tag = (name: string): string | undefined => new RegExp(`<${name}>([\\s\\S]*?)</${name}>`).exec(text)?.[1];
    const isTyped = promptSource === "typed" || thinkingMetadata;
    const isGenerated =
      (origin?.kind ?? "human") !== "human" || promptSource === "system" || (!isTyped && UNMARKED.test(text));
    if (text.startsWith("[Request interrupted by user")) {
      // Claude Code also writes this when it hands a plan, or the whole conversation, to a new session.
      if (!this.hasMoved) yield { type: "ended", how: this.proposal ? "finished" : "interrupted" };
    } else if (NOTIFICATION.test(text)) {
      const name = tag("(?:task|shell|agent)-id") ?? "";
      yield* this.calls.resume(name, "", numberIn(tag("summary") ?? "", /exit code (\d+)\)?\.?$/));
      // A monitor also sends notifications while it is still running.
      if ((tag("status") ?? "running") !== "running") yield* this.calls.end(name);
    } else if (text.startsWith("<bash-input>"))
      yield* this.calls.start("!", "Bash", { command: tag("bash-input") }, this.folder);
    else if (text.startsWith("<bash-stdout>"))
      yield* this.calls.finish("!", { output: `${tag("bash-stdout")}\n${tag("bash-stderr") ?? ""}` });
    else if (isGenerated) yield* ifOurs(text);
    else if (/^<command-(?:name|message)>/.test(text)) {
      // A built-in command starts with its name tag. Only /goal and /plan pass their argument to the model as a
      // request.
      const [name = "", args = ""] = [tag("command-name"), tag("command-args")];
      const isRequest = text.startsWith("<command-message>") || (args && /^\/(?:goal|plan)$/.test(name));
      if (isRequest) yield* fromUser(`${name} ${args}`, INJECTED);
    } else if (!/^\/compact(?:\s|$)/.test(text)) yield* fromUser(text, INJECTED);
  }

  /**
   * Older versions record a message that was typed during a turn only in the queue. A dequeued message is recorded
   * again as a prompt.
   */
  private *queued({ operation, content, reason }: Json): Generator<SessionEvent> {
    if (operation === "enqueue") {
      // The task has ended by now, though the model may never be told.
      if (NOTIFICATION.test(content)) yield* this.prompt(content);
      return void this.queue.push(contentOf(content));
    }
    const position = Math.max(0, this.queue.indexOf(content));
    const [text = ""] = this.queue.splice(position, operation === "popAll" ? Infinity : 1);
    if (operation !== "remove" || reason || !isForModel(text)) return;
    this.lastQueued = text;
    yield* this.prompt(text);
  }

  private *result({ tool_use_id: id, is_error, content }: Json, record: Json): Generator<SessionEvent> {
    const [output, details] = [contentOf(content), record.toolUseResult];
    const { tool = "", input } = this.calls.get(id) ?? {};
    // Exit 1 from `grep`, `diff` or `test` is not flagged as an error.
    const isUnflaggedExit1 = details?.returnCodeInterpretation || details?.exitMeaning;
    const exit = is_error ? numberIn(output, /^(?:Error: )?Exit code (\d+)/) : isUnflaggedExit1 ? 1 : 0;
    const isUnfinished =
      Boolean(details?.interrupted) || (is_error && /Command timed out|\[Request interrupted/.test(output));
    const didNothing = is_error && exit === undefined && !isUnfinished;
    const { permissionDecision, toolDenialKind } = record;
    const isDenied = permissionDecision
      ? permissionDecision.decision === "reject"
      : toolDenialKind || DENIAL.test(output);
    if (!is_error && id === this.proposal) this.proposal = undefined;
    yield* this.calls.finish(id, {
      exit,
      output: !is_error && details?.persistedOutputPath ? "" : output.replace(/\nShell cwd was reset to .*$/, ""),
      isUnfinished,
      didNothing,
      // A plan that is approved for a fresh session is recorded here as rejected.
      isDenied: didNothing && (isDenied || HOOK_BLOCK.test(output)) && !PLAN_TOOL.test(tool),
      background:
        details?.status === "async_launched"
          ? (details.taskId ?? details.agentId)
          : (details?.backgroundTaskId ??
            /^(?:Command running in background with ID:|Monitor started \(task) (\w+)/.exec(output)?.[1]),
    });

    const task = details?.task ?? details;
    if (typeof task?.exitCode === "number")
      yield* this.calls.resume(task.task_id ?? task.shellId, String(task.output ?? task.stdout ?? ""), task.exitCode);
    if (/^(?:TaskStop|KillShell|KillBash)$/.test(tool) || /^(?:completed|failed|killed)$/.test(task?.status))
      yield* this.calls.end(input?.task_id ?? input?.shell_id ?? input?.bash_id);
    if (details?.task?.subject || details?.statusChange) {
      const key = String(details.taskId ?? task.id);
      this.tasks.set(key, { ...this.tasks.get(key), ...input });
      yield { type: "todos", open: openTodos([...this.tasks.values()].filter(({ subject }) => subject)) };
    }

    const plan = PLAN_TOOL.test(tool) && (details?.plan ?? input?.plan);
    if (typeof plan === "string") yield { type: is_error ? "note" : "plan", text: plan };
    if (tool === "AskUserQuestion") yield* fromAnswers([], withNotes(details));
    // An MCP server can word its error like a rejection. Only newer versions have a field that tells them apart.
    if (is_error && (!tool.startsWith("mcp__") || record.userFeedback)) yield* fromRejection(output);
  }
}

function withNotes(details: Json): Json {
  const answers = Object.entries(details?.answers ?? {});
  return answers.map(([question, answer]) => ({ question, answer, notes: details.annotations?.[question]?.notes }));
}

/**
 * What the user typed when refusing a call. For "Chat about this", Claude Code generates the text, and includes the
 * answers.
 */
function* fromRejection(output: string): Generator<SessionEvent> {
  const [, said = ""] =
    /^(?:The user doesn't want to|Permission for this tool use).*? [Tt]he user said:\n([\s\S]+)/.exec(output) ?? [];
  const words = said.replace(/\n\nNote: The user's next message.*/s, "");
  if (!/^The user (?:wants to clarify these questions|has indicated they have provided enough answers)/.test(words))
    return yield* fromUser(words, INJECTED);
  const answered = words.matchAll(/^ *- "(.*)"\n +(?:Answer: (.*)|.*)(?:\n +User notes: (.*))?/gm);
  for (const [, question, answer, notes] of answered) yield* fromAnswers([], [{ question, answer, notes }]);
}
