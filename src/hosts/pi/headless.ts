import { type HeadlessHost, sumOf } from "../launch.js";

export const piHeadless: HeadlessHost = {
  start: (args) => ({ args: [...args, "--mode", "json", "-p"] }),
  reportsCost: true,
  read({ type, message }, printed) {
    // After an error, Pi may retry. It then prints another line at once.
    printed.hasEnded = type === "agent_end" || type === "agent_settled";
    if (type !== "message_end" || message?.role !== "assistant") return;
    printed.tokens += sumOf(message.usage?.totalTokens);
    printed.costUsd += sumOf(message.usage?.cost?.total);
    printed.error = message.stopReason === "error" ? String(message.errorMessage) : undefined;
  },
};
