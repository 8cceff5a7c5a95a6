// Converts Codex's records to events.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Json, listOf, parseRecord } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { Calls, type Result, type ToolKinds } from "../calls.js";
import { contentOf, fromAnswers, fromModel, fromUser, ifOurs, injected, promptOf } from "../messages.js";
import { timeOf } from "../records.js";
import { callsInScript, resultsOfScript } from "./script.js";

const TOOLS: ToolKinds = {
  exec_command: "run",
  shell: "run",
  shell_command: "run",
  apply_patch: "patch",
  update_plan: "todos",
  spawn_agent: "subagent",
};
const INJECTED = injected(
  "subagent_notification",
  "turn_aborted",
  "hook_prompt",
  "user_shell_command",
  "in-app-browser-context",
  "skill(?=>\\s*<name>)",
  "heartbeat(?=>\\s*<)",
);
/** Parts of the model's message that are meant for Codex's app, and that the user does not see. */
const FOR_THE_APP = /\s*<oai-mem-citation>[\s\S]*|\n::git-[\w-]+\{.*\}$/gm;
/** How Codex words a call that the user, a rule or the approval policy did not allow. */
const DENIAL =
  /^(?:Script error:\n)?(?:\w+ failed.*\bRejected\(|.{0,60}(?:rejected by user|(?:patch|action was) rejected|reject command|approval request failed))/;
const PLAN_PROMPT = /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below).*\n([\s\S]*)/;

/** A script that has not ended: its text, the ids of the calls that were read from it, and its output so far. */
interface Script {
  text: string;
  ids: string[];
  printed: string[];
}

export class Reader {
  private readonly calls = new Calls(TOOLS);
  /** The model's last plan, and the time of its proposal until the user answers. */
  private plan?: { text: string; proposed?: { time?: number } };
  /** The rate limits from the last `token_count` event that showed a quota as used up. */
  private quota?: Json;
  private goal?: string;
  private newestProcess = "";
  /** The thread records each command of a script as an item, so scripts need not be read. */
  private isPaginated = false;
  /** By the id of the call that started the script or, once the script is left running, by its cell id. */
  private readonly scripts = new Map<string, Script>();

  constructor(private folder: string | undefined) {}

  *eventsOf({ type, payload, timestamp }: Json): Generator<SessionEvent> {
    if (!payload) return;
    if (type === "session_meta") this.isPaginated = payload.history_mode === "paginated";
    if (type === "turn_context") this.folder = payload.cwd ?? this.folder;
    // Codex puts a line of explanation for the next model above its summary.
    const summary = type === "compacted" && contentOf(payload.message).replace(/^Another language model .*\n/, "");
    if (summary !== false) yield { type: "compacted", summary: summary || undefined };
    else if (type === "response_item") yield* this.response(payload, timestamp);
    else if (type === "event_msg") yield* this.event(payload, timestamp);
  }

  /**
   * The user approves a plan by leaving plan mode. A plan that was not approved is an ordinary message from the model.
   */
  *settlePlan(isApproved = false): Generator<SessionEvent> {
    const { text = "", proposed } = this.plan ?? {};
    if (!proposed) return;
    this.plan = isApproved ? { text } : undefined;
    yield { type: isApproved ? "plan" : "note", text, ...proposed };
  }

  /**
   * The model's input and output. The user's messages are not read here, because skills and AGENTS.md have the same
   * role.
   */
  private *response(item: Json, timestamp: Json): Generator<SessionEvent> {
    const { type, role, call_id: id } = item;
    const text = contentOf(item.content);
    if (role === "assistant") {
      const [block = "", plan] = /^<proposed_plan>\n([\s\S]*?)\n<\/proposed_plan>/m.exec(text) ?? [];
      yield* fromModel(text.replace(block, "").replace(FOR_THE_APP, ""));
      if (plan) yield* this.propose(plan, timestamp);
      // `task_complete` is written only after the stop hooks have run.
      if (item.phase === "final_answer") yield { type: "ended", how: "finished" };
    }
    if (role === "developer" || text.startsWith("<hook_prompt")) yield* ifOurs(text);
    const report = /^<subagent_notification>\n(.*)/.exec(text)?.[1];
    if (report) yield* this.calls.end(parseRecord(report)?.agent_path ?? parseRecord(report)?.agent_id);
    if (type === "agent_message" && text.startsWith("Message Type: FINAL_ANSWER")) yield* this.calls.end(item.author);
    if (type === "function_call")
      yield* this.calls.start(id, item.name, parseRecord(String(item.arguments)), this.folder);
    if (type === "custom_tool_call" && item.name === "exec") yield* this.startScript(id, String(item.input));
    else if (type === "custom_tool_call") yield* this.calls.start(id, item.name, item.input, this.folder);
    if (type === "local_shell_call") yield* this.calls.start(id, "shell", item.action, this.folder);
    if (type === "function_call_output" || type === "custom_tool_call_output") {
      yield* this.scriptOutput(id, item.output);
      yield* this.result(id, contentOf(item.output));
    }
    const skill = role === "user" && /^<skill>\s*<name>(.+?)</.exec(text)?.[1];
    if (skill) yield { type: "skill", name: skill };
  }

  private *startScript(id: string, text: string): Generator<SessionEvent> {
    const inputs = callsInScript(text);
    const isRead = !this.isPaginated && inputs.length > 0;
    const ids = isRead ? inputs.map((_, index) => `${id}/${index}`) : [id];
    this.scripts.set(id, { text, ids, printed: [] });
    const description = inputs.flatMap(({ cmd }) => cmd ?? []).join("; ") || /tools\.(\w+)/.exec(text)?.[1];
    if (!isRead) return yield* this.calls.start(id, "exec", { description }, this.folder);
    for (const [index, input] of inputs.entries())
      yield* this.calls.start(`${id}/${index}`, input.cmd ? "exec_command" : "write_stdin", input, this.folder);
  }

  /** A slow script is left running in a cell, and the `wait` tool brings the rest of its output. */
  private *scriptOutput(id: string, output: Json): Generator<SessionEvent> {
    const key = String(this.calls.get(id)?.input?.cell_id ?? id);
    const script = this.scripts.get(key);
    if (!script) return;
    this.scripts.delete(key);
    const [status = "", ...parts] = Array.isArray(output) ? output.map((part) => contentOf([part])) : [String(output)];
    script.printed.push(...parts);
    const cell = /^Script running with cell ID (\S+)/.exec(status)?.[1];
    if (cell) return void this.scripts.set(cell, script);

    const error = status.startsWith("Script failed") ? script.printed.pop() : undefined;
    // The calls before a denied call have run, and the error does not always say which call was denied.
    const isDenied = script.ids.length === 1 && script.printed.length === 0 && DENIAL.test(error ?? "");
    for (const [index, result] of resultsOfScript(script.text, script.ids.length, script.printed).entries())
      yield* this.finish(script.ids[index] as string, { ...result, isDenied });
  }

  private *propose(text: string, timestamp: Json): Generator<SessionEvent> {
    if (this.plan?.text === text.trim()) return;
    yield* this.settlePlan();
    this.plan = { text: text.trim(), proposed: { time: timeOf(timestamp) } };
  }

  private *result(id: string, text: string): Generator<SessionEvent> {
    const { tool, input } = this.calls.get(id) ?? {};
    // Codex has had three formats: JSON, "Exit code: 1" above the output, and "Process exited with code 1" above it.
    const json = text.startsWith("{") ? parseRecord(text) : undefined;
    const [head = "", ...rest] = text.split("\nOutput:\n");
    const exit = json?.metadata?.exit_code ?? numberIn(head, /^(?:Exit code:|Process exited with code) (-?\d+)/m);
    const output = String(json?.output ?? rest.join("\nOutput:\n"));
    const background = /^Process running with session ID (\d+)/m.exec(head)?.[1] ?? json?.agent_id ?? json?.task_name;
    const didNothing = input?.plan
      ? /^unsupported/.test(text)
      : (exit === undefined && !background) || (typeof input === "string" && exit !== 0);
    const isDenied = didNothing && exit === undefined && DENIAL.test(text);
    // Other tools, such as an MCP server's, have no exit code even when they work.
    const result = { exit, output, background, didNothing: didNothing && Object.hasOwn(TOOLS, tool ?? ""), isDenied };
    if (tool) yield* this.finish(id, { ...result, isUnfinished: exit < 0 });

    if (/^write_stdin failed: Unknown/.test(text)) yield* this.calls.end(String(input?.session_id));
    if (tool === "wait_agent") for (const agent of Object.keys(json?.status ?? {})) yield* this.calls.end(agent);
    if (tool === "close_agent") yield* this.calls.end(input?.target ?? input?.id);
    if (tool === "request_user_input") yield* fromAnswers(input?.questions, json?.answers);
  }

  private *finish(id: string, result: Result): Generator<SessionEvent> {
    const { tool, input } = this.calls.get(id) ?? {};
    yield* this.calls.finish(id, result);
    this.newestProcess = result.background ?? this.newestProcess;
    if (tool !== "write_stdin") return;
    // A script may pass on the id of the process that it has just started, in a variable.
    const process = Number(input?.session_id) ? String(input.session_id) : this.newestProcess;
    // Writing Ctrl-C to a command cancels it.
    if (!String(input?.chars).includes("\x03")) yield* this.calls.resume(process, result.output ?? "", result.exit);
    if (result.exit !== undefined) yield* this.calls.end(process);
  }

  private *event(event: Json, timestamp: Json): Generator<SessionEvent> {
    const { type, item, collaboration_mode_kind: mode } = event;
    if (type === "token_count") this.quota = event.rate_limits ?? this.quota;
    if (type === "task_started") yield* this.settlePlan(mode !== "plan");
    if (type === "user_message") {
      const images = [...listOf(event.images), ...listOf(event.local_images)].map(() => ({ type: "image" }));
      yield* this.prompt(promptOf([{ text: event.message }, ...images]));
    }
    if (type === "thread_goal_updated") yield* this.setGoal(event);
    if (type === "patch_apply_end") yield* this.item({ ...event, type: "FileChange", id: event.call_id }, timestamp);
    if (type === "mcp_tool_call_end" && event.result?.Ok && !event.result.Ok.isError)
      yield* this.mcpCall(event.call_id, { ...event.invocation });
    if (type === "turn_aborted") yield { type: "ended", how: "interrupted" };
    if (type === "task_complete") yield this.ending(event.error, timeOf(timestamp));
    if (type === "exec_command_end") {
      const output = this.calls.isInBackground(event.process_id) ? "" : String(event.aggregated_output ?? "");
      yield* this.calls.resume(event.process_id, output, event.exit_code);
    }
    const activity = type === "sub_agent_activity" ? event : item?.type === "SubAgentActivity" && item;
    if (/^(?:completed|interrupted)$/.test(activity?.kind)) yield* this.calls.end(activity.agent_path);
    if (type === "item_completed" && item) yield* this.item(item, timestamp);
  }

  /**
   * The event is repeated whenever the goal's status changes. A goal that is set during a turn comes from the model.
   */
  private *setGoal({ goal, turnId }: Json): Generator<SessionEvent> {
    const isNew = typeof goal?.objective === "string" && goal.objective !== this.goal;
    this.goal = goal?.objective;
    if (isNew && !turnId) yield* fromUser(`/goal ${this.goal}`, INJECTED);
  }

  private ending(error: Json, time = 0): SessionEvent {
    if (!error) return { type: "ended", how: "finished" };
    const ending = endingOf(String(error.message));
    if (error.codex_error_info !== "usage_limit_exceeded") return { type: "ended", ...ending };
    const spent = [this.quota?.primary, this.quota?.secondary].filter(
      (window) => window?.used_percent >= 100 && window.resets_at * 1000 > time,
    );
    const resetsAt = Math.max(0, ...spent.map((window) => window.resets_at * 1000)) || undefined;
    return { type: "ended", ...ending, how: "limit", resetsAt };
  }

  /** Since 0.145, a completed item also reports what a script ran, and how a command in the background ended. */
  private *item(item: Json, timestamp: Json): Generator<SessionEvent> {
    const { calls } = this;
    if (item.type === "UserMessage") yield* this.prompt(promptOf(item.content));
    if (item.type === "Plan") yield* this.propose(String(item.text), timestamp);
    if (item.type === "FileChange" && item.status === "completed" && !calls.get(item.id)) {
      for (const [path, change] of Object.entries<Json>(item.changes ?? {}))
        for (const each of [path, change?.move_path].filter(Boolean))
          yield { type: "changed", path: resolve(this.folder ?? "", each) };
    }
    if (item.type === "McpToolCall" && item.status === "completed") yield* this.mcpCall(item.id, item);
    if (item.type !== "CommandExecution") return;

    const folder = String(item.cwd).startsWith("file:") ? fileURLToPath(item.cwd) : (item.cwd ?? this.folder);
    const [exit, output] = [item.exit_code ?? undefined, String(item.aggregated_output ?? "")];
    if (calls.isInBackground(item.process_id)) return yield* calls.resume(item.process_id, output, exit);
    // A command that never started has no exit code. The call's own output, which comes next, says why.
    if (calls.get(item.id) && item.status === "failed" && exit === undefined && !item.process_id) return;
    if (!calls.get(item.id)) yield* calls.start(item.id, "shell", item, folder);
    yield* calls.finish(item.id, { exit, output, isDenied: item.status === "declined", isUnfinished: !(exit >= 0) });
    for (const part of listOf(item.parsed_cmd))
      if (part?.type === "read" && exit === 0) yield { type: "read", path: resolve(folder ?? "", String(part.path)) };
  }

  /** Only a script's MCP calls are read here. The model's direct calls have their own records. */
  private *mcpCall(id: string, { server, tool, arguments: input }: Json): Generator<SessionEvent> {
    if (!/^exec-/.test(id)) return;
    yield* this.calls.start(id, `mcp__${server}__${tool}`.replaceAll(".", "_"), input, this.folder);
    yield* this.calls.finish(id, {});
  }

  private *prompt(text: string): Generator<SessionEvent> {
    const plan = PLAN_PROMPT.exec(text)?.[1];
    if (plan) yield* this.propose(plan, undefined);
    yield* this.settlePlan(Boolean(plan) || text === "Implement the plan.");
    // The model of another thread wrote this.
    const delegated = /^<codex_delegation>[\s\S]*?<input>([\s\S]*)<\/input>/.exec(text)?.[1];
    if (delegated) yield* fromModel(delegated);
    // The app and the IDE extension put open files, or their own instructions, above the request.
    else if (!plan) yield* fromUser(text.replace(/^\s*[#<][\s\S]*?\n## My request(?: for Codex)?:/, ""), INJECTED);
  }
}
