import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Fed } from "../commands/shared/feed.js";
import { feed, feedBack } from "../commands/shared/feed.js";
import { ENTRY, hasConversation, isBriefed, tell, watchLoop } from "./session.js";

export function registerFeed(pi: ExtensionAPI): void {
  const textOf = (ctx: ExtensionContext, { text, warnings }: Fed): string => {
    for (const warning of warnings) tell(ctx, `handoff: ${warning}`, "warning");
    return text;
  };
  const briefing = async (ctx: ExtensionContext) => {
    const content = isBriefed(ctx) ? "" : textOf(ctx, await feed(ctx.cwd));
    return content ? { customType: ENTRY.briefing, content, display: true } : undefined;
  };

  // `session_start` cannot tell a new session: `-c` and `--fork` also report "startup".
  pi.on("before_agent_start", async (_, ctx) => {
    const isNew = !hasConversation(ctx) && !ctx.sessionManager.getHeader()?.parentSession;
    return isNew ? { message: await briefing(ctx) } : undefined;
  });

  // Steering reaches the very next request, but after the last one it would start a turn of its own.
  const isLooping = watchLoop(pi);
  pi.on("session_compact", async ({ willRetry }, ctx) => {
    const message = await briefing(ctx);
    if (message) pi.sendMessage(message, isLooping() || willRetry ? { deliverAs: "steer" } : { triggerTurn: false });
  });

  pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    if (isError || (toolName !== "write" && toolName !== "edit")) return undefined;
    const path = String(input.path).replace(/^@/, "");
    const text = textOf(ctx, await feedBack(ctx.cwd, [path], ctx.sessionManager.getSessionFile()));
    return text ? { content: [...content, { type: "text", text: `\n${text}` }] } : undefined;
  });
}
