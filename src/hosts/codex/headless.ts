import { type HeadlessHost, refusalOf, sumOf } from "../launch.js";

const EDITS = "--sandbox workspace-write";

export const codexHeadless: HeadlessHost = {
  start: (args) => ({ args: ["exec", ...args.slice(args[0] === "exec" ? 1 : 0), "--json", "-"] }),
  editing: {
    flag: EDITS,
    allowedBy:
      /^(?!.*read-only).*(?:workspace-write|danger-full-access|--(?:trust|full-auto|approve-for-me|yolo|dangerously-bypass-approvals))/,
  },
  read({ type, usage, item, message, error }, printed) {
    // Each retry is an `error` too, so whatever else follows one shows that it has passed.
    printed.error = type === "error" || type === "turn.failed" ? String(error?.message ?? message) : undefined;
    printed.hasEnded = type === "turn.completed" || type === "turn.failed";
    if (type === "turn.completed") printed.tokens += sumOf(usage?.input_tokens, usage?.output_tokens);
    if (/(?:session|token) ?budget/i.test(printed.error ?? ""))
      printed.budget = { cause: "it reached its own session budget", remedy: "raise that in its configuration" };
    if (item?.type === "file_change" && item.status === "failed") printed.refusal = refusalOf("an edit", EDITS);
    if (item?.status === "failed" && /Read-only file system/.test(item.aggregated_output))
      printed.refusal ??= refusalOf("a command's write", EDITS);
  },
};
