import { readText, realPath } from "../../base/disk.js";
import type { Json } from "../../base/records.js";
import type { Load } from "../../session/threshold.js";
import { numberIn } from "../calls.js";
import { commonAction, commonReply } from "../hooks.js";
import type { Host } from "../host.js";
import { codexFolder, codexTranscripts, codexUsage } from "./transcript.js";

export const codex: Host = {
  name: "codex",
  folder: ".codex",
  userFolder: codexFolder,
  packages: "plugins/cache",
  transcripts: codexTranscripts,
  hooks: {
    file: "hooks.json",
    events: { SessionStart: undefined, PostToolUse: undefined, Stop: undefined },
    timeout: 30,
  },
  // SessionEnd comes only at exit, and not at /clear.
  actionFor: (event) => (event.hook_event_name === "Stop" ? { type: "leave" } : commonAction(event)),
  // A hook cannot end a Codex session, so the model is told to.
  replyOf: (answer, event) => commonReply({ ...answer, ends: false }, event),
  gauge: {
    markers: ['"type":"token_usage_record"', '"type":"token_count"', '"type":"task_started"', '"type":"turn_context"'],
    loadIn,
    compacted: '"type":"compacted"',
    compactsAt(window) {
      const { text = "" } = readText(realPath(codexFolder()), "config.toml", 256);
      const limit = numberIn(text.replaceAll("_", ""), /^modelautocompacttokenlimit *= *(\d+)/m);
      return Math.min(limit ?? Infinity, window * 0.9);
    },
  },
  headless: (args) => ({ args: ["exec", ...args.slice(args[0] === "exec" ? 1 : 0), "--json", "-"] }),
  stepLeft: "In Codex, open /hooks and approve the handoff hooks. Until then, it skips them without a word.",
};

function loadIn({ type, payload }: Json): Load {
  if (type === "turn_context")
    return {
      isReadOnly: payload?.sandbox_policy?.type === "read-only" || payload?.collaboration_mode?.mode === "plan",
    };
  const { primary, secondary } = payload?.rate_limits ?? {};
  const quota = secondary?.used_percent > primary?.used_percent ? secondary : primary;
  return {
    window: payload?.model_context_window,
    ...codexUsage({ type, payload }),
    quotaPercent: quota?.used_percent,
    resetsAt: quota?.resets_at && quota.resets_at * 1000,
  };
}
