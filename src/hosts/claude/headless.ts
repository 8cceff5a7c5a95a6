import { type Json, listOf } from "../../base/records.js";
import { quoteForShell } from "../../base/text.js";
import { escaped, hookCommand } from "../hook-command.js";
import { hookGroups } from "../hooks.js";
import { type HeadlessHost, type Obstacle, refusalOf, sumOf } from "../launch.js";
import { claudeHooks } from "./host.js";

const EDITS = "--permission-mode acceptEdits";
const BUDGETS: Record<string, string> = { error_max_budget_usd: "--max-budget-usd", error_max_turns: "--max-turns" };

export const claudeHeadless: HeadlessHost = {
  start(args, scripts) {
    const settings = JSON.stringify({
      hooks: hookGroups(claudeHooks, `${hookCommand(escaped(`${scripts}/handoff.mjs`), "claude")} run`),
    });
    const ours = args.some((arg) => /^--settings(?:=|$)/.test(arg)) ? [] : ["--settings", settings];
    return { args: [...args, "-p", "--output-format", "stream-json", "--verbose", ...ours] };
  },
  reportsCost: true,
  editing: {
    flag: EDITS,
    allowedBy:
      /--permission-mode[ =](?:acceptEdits|auto|bypassPermissions)|--dangerously-skip-permissions|--allowed-?[tT]ools.*\b(?:Edit|Write)\b/,
  },
  read(line, printed) {
    const { status, resetsAt } = line.rate_limit_info ?? {};
    // It also tells when a window that is not used up will reset.
    if (line.type === "rate_limit_event") printed.resetsAt = status === "rejected" ? resetsAt * 1000 : undefined;
    // A background subagent goes on after the result, and then starts another turn. A background command may never end.
    if (line.subtype === "task_started" && line.task_type !== "local_bash")
      printed.running = new Map(printed.running).set(line.task_id, line.task_type);
    if (line.subtype === "task_notification") printed.running?.delete(line.task_id);
    if (line.type === "assistant" || line.subtype === "init") printed.hasEnded = undefined;
    if (line.type !== "result") return;
    printed.hasEnded = !printed.running?.size;

    // A session may print several results, and each holds the totals so far.
    printed.costUsd = sumOf(line.total_cost_usd);
    const counts = Object.values<Json>(line.modelUsage ?? {}).flatMap((model) => [
      model?.inputTokens,
      model?.cacheReadInputTokens,
      model?.cacheCreationInputTokens,
      model?.outputTokens,
    ]);
    printed.tokens = sumOf(...counts) || sumOf(line.usage?.input_tokens, line.usage?.output_tokens);
    const words = [line.api_error_status, line.result, ...listOf(line.errors)].filter(Boolean).join(" ");
    printed.error = line.is_error ? words : undefined;
    const flag = BUDGETS[line.subtype];
    if (flag) printed.budget = { cause: `it reached its own ${flag}`, remedy: `raise \`${flag}\` in its --agent` };
    const [denial] = listOf(line.permission_denials);
    if (denial?.tool_name) printed.refusal = describeDenial(denial.tool_name, denial.tool_input?.command);
  },
};

/** For a refused command, it suggests allowing only that command, and not the whole shell. */
function describeDenial(tool: string, command: unknown): Obstacle {
  if (typeof command !== "string")
    return refusalOf(tool, /Edit$|^Write$/.test(tool) ? EDITS : `--allowedTools ${tool}`);
  return refusalOf(`\`${command}\``, `--allowedTools ${quoteForShell(`${tool}(${command})`)}`);
}
