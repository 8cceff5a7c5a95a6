import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { printable } from "../base/text.js";
import { hasCheckpointName } from "../checkpoint/catalog.js";
import { briefSession } from "../hook/session-start.js";
import type { HookOutput, Start } from "../hook/types.js";
import { watch } from "../hook/watch.js";
import { toolPath } from "../hosts/pi/host.js";
import { ENTRY, hasConversation, hasJustFailed, isBriefed, tell, watchLoop } from "./session.js";

export function registerBriefing(pi: ExtensionAPI): void {
  const briefing = async (ctx: ExtensionContext, start: Start) => {
    const transcript = ctx.sessionManager.getSessionFile();
    const { text: content, warnings, notice } = await briefSession(ctx.cwd, { ...start, transcript });
    // In the terminal, the collapsed briefing already shows the notice.
    show(ctx, { warnings, notice: ctx.mode === "tui" ? undefined : notice });
    return content ? { customType: ENTRY.briefing, content, display: true, details: { notice } } : undefined;
  };
  pi.registerMessageRenderer<{ notice?: string }>(ENTRY.briefing, ({ details }, { expanded }, theme) => {
    const line = `handoff: ${printable(details?.notice ?? "This session was told about other work in this project.")}`;
    return expanded
      ? undefined
      : { render: (width) => [theme.fg("muted", ` ${toWidth(line, width - 2)}`)], invalidate() {} };
  });

  let start: Start = {};
  let isFirstPrompt = true;
  pi.on("session_start", ({ reason, previousSessionFile }) => {
    start = reason === "new" && previousSessionFile ? { after: "clearing", cleared: [previousSessionFile] } : {};
    isFirstPrompt = true;
  });

  // `session_start` cannot identify a new session, because `-c` and `--fork` also report "startup".
  pi.on("before_agent_start", async (event, ctx) => {
    const prompt = "prompt" in event ? event.prompt : undefined;
    const isBack = hasConversation(ctx) && (isFirstPrompt || hasJustFailed(ctx));
    const isNew = !hasConversation(ctx) && !ctx.sessionManager.getHeader()?.parentSession && !isBriefed(ctx);
    isFirstPrompt = false;
    return isNew || isBack
      ? { message: await briefing(ctx, isNew ? { ...start, prompt } : { after: "resuming" }) }
      : undefined;
  });

  // A steering message reaches the next request. If there is no next request, it would start an unwanted turn.
  const isLooping = watchLoop(pi);
  pi.on("session_compact", async ({ willRetry }, ctx) => {
    const message = isBriefed(ctx) ? undefined : await briefing(ctx, { after: "compaction" });
    if (message) pi.sendMessage(message, isLooping() || willRetry ? { deliverAs: "steer" } : { triggerTurn: false });
  });

  pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    const written =
      !isError && (toolName === "write" || toolName === "edit") ? [toolPath(ctx.cwd, String(input.path))] : [];
    // Under `run` there is no swap, so Pi uses autosave like the other hosts.
    const usage = process.env.HANDOFF_RUN ? ctx.getContextUsage() : undefined;
    if (!usage && !written.some(hasCheckpointName)) return undefined;
    const watched = await watch({
      cwd: ctx.cwd,
      session: `pi-${ctx.sessionManager.getSessionId()}`,
      transcript: ctx.sessionManager.getSessionFile(),
      written,
      commands: typeof input.command === "string" ? [input.command] : [],
      usage: usage && {
        tokens: usage.tokens ?? 0,
        window: usage.contextWindow,
        compactsAt: usage.contextWindow - reservedTokens(pi, ctx),
      },
    });
    if (watched.ends) ctx.abort();
    show(ctx, watched);
    return watched.text ? { content: [...content, { type: "text", text: `\n${watched.text}` }] } : undefined;
  });
}

function show(ctx: ExtensionContext, { warnings = [], notice }: Omit<HookOutput, "text">): void {
  if (notice && ctx.hasUI) tell(ctx, `handoff: ${notice}`);
  for (const warning of warnings) tell(ctx, `handoff: ${warning}`, "warning");
}

/** Pi compacts the context when fewer than this many tokens are free. */
function reservedTokens(pi: ExtensionAPI, { model }: ExtensionContext): number {
  const { enabled = true, reserveTokens = 16_384, modelOverrides } = pi.getSettings().compaction ?? {};
  return enabled ? (modelOverrides?.[`${model?.provider}/${model?.id}`]?.reserveTokens ?? reserveTokens) : 0;
}

/** Pi crashes on a line that is wider than the terminal. */
function toWidth(line: string, columns: number): string {
  // Rendering cannot await an import, and a static import would slow every start of Pi.
  const widthOf: typeof import("string-width").default = require("string-width").default;
  if (widthOf(line) <= columns) return line;
  let used = 0;
  const kept = [...line].filter((character) => {
    // A variation selector can turn the narrow character before it into a wide emoji.
    used += character === "\uFE0F" ? 1 : widthOf(character);
    return used < columns;
  });
  return `${kept.join("")}…`;
}
