import { type HeadlessHost, refusalOf } from "../launch.js";

const TOOLS = "--allow-all-tools";

export const copilotHeadless: HeadlessHost = {
  start: (args) => ({ args: [...args, "--output-format", "json"] }),
  editing: { flag: TOOLS, allowedBy: /--allow-all(?:-tools)?(?: |$)|--yolo|--allow-tool.*\bwrite/ },
  read({ type, data }, printed) {
    if (type === "session.error") printed.error = `${data?.statusCode ?? data?.errorType} ${data?.message}`;
    if (type === "assistant.message") printed.error = undefined;
    if (type === "result") printed.hasEnded = true;
    if (type === "tool.execution_start" && data?.arguments?.command)
      printed.running = new Map(printed.running).set(data.toolCallId, data.arguments.command);
    if (type !== "tool.execution_complete") return;
    const command = printed.running?.get(data?.toolCallId);
    printed.running?.delete(data?.toolCallId);
    if (data?.error?.code !== "denied") return;
    printed.refusal = command
      ? { cause: `\`${command}\` was refused`, remedy: "allow that command with `--allow-tool` in its --agent" }
      : refusalOf("a tool", TOOLS);
  },
};
