import { type HeadlessHost, refusalOf, sumOf } from "../launch.js";

const EDITS = "--approval-mode auto_edit";

export const geminiHeadless: HeadlessHost = {
  start: (args) => ({ args: [...args, "-o", "stream-json"] }),
  editing: { flag: EDITS, allowedBy: /yolo|auto_edit|(?:^| )-y(?: |$)|--allowed-tools.*\b(?:write_file|replace)/ },
  read({ type, status, stats, error }, printed) {
    // A tool that would need approval is left out, so the model is told that there is none.
    const tool = /^Tool "(write_file|replace|run_shell_command)" not found/.exec(error?.message)?.[1];
    if (tool) printed.refusal ??= refusalOf(tool, tool === "run_shell_command" ? "--approval-mode yolo" : EDITS);
    if (type !== "result") return;
    printed.hasEnded = true;
    printed.tokens = sumOf(stats?.input_tokens, stats?.output_tokens);
    printed.error = status === "error" ? error?.message : undefined;
    if (error?.type === "FatalTurnLimitedError")
      printed.budget = {
        cause: "it reached its own limit on turns",
        remedy: "raise `maxSessionTurns` in its settings",
      };
  },
};
