import { existsSync } from "node:fs";
import { join } from "node:path";
import { modified, readSettingsFile, realPath, startOfFile } from "../../base/disk.js";
import { type Json, parseString } from "../../base/records.js";
import { DAY_MS } from "../../base/time.js";
import { findRoot } from "../../checkpoint/project.js";
import type { ContextUsage } from "../../session/threshold.js";
import { commonAction, commonReply } from "../hooks.js";
import { foldedPath, type Host } from "../host.js";
import { settingIn } from "../settings.js";
import { codexFolder, dayFolder, newestOfThreads, rollouts } from "./store.js";

/** The store mixes all projects, so a quick scan looks for resumed threads only among this many of the newest. */
const QUICK_SCAN_THREADS = 300;
/** Only before the first TOML table. After a table's heading, the key would belong to that table. */
const COMPACT_LIMIT = /^(?:(?![\t ]*\[).*\r?\n)*?\s*model_auto_compact_token_limit\s*=\s*([\d_]+)/;

export const codex: Host = {
  name: "codex",
  folder: ".codex",
  userFolder: codexFolder,
  packages: "plugins/cache",
  stored(root, since, isQuickScan) {
    const firstDay = dayFolder(Math.max(0, since - DAY_MS));
    const files = rollouts(isQuickScan ? { firstDay, least: QUICK_SCAN_THREADS } : {});
    const recent = files.filter((file) => !since || modified(file) >= since);
    return newestOfThreads(recent.filter((file) => beganIn(root, file)));
  },
  hooks: {
    file: "hooks.json",
    events: {
      SessionStart: undefined,
      UserPromptSubmit: undefined,
      PostToolUse: undefined,
      Stop: undefined,
      SessionEnd: undefined,
    },
    timeout: 30,
    // Codex warns at every start about a longer timeout.
    timeoutCaps: { SessionEnd: 3 },
  },
  // SessionEnd comes only at exit, and not at /clear.
  clearsSilently: true,
  actionFor: (event) => (event.hook_event_name === "Stop" ? { type: "rememberTranscript" } : commonAction(event)),
  // A hook cannot end a Codex session, so the model is asked to end its turn.
  replyOf: (answer, event) => commonReply({ ...answer, ends: false }, event),
  gauge: {
    markers: ['"type":"token_usage_record"', '"type":"token_count"', '"type":"task_started"', '"type":"turn_context"'],
    usageIn,
    compacted: '"type":"compacted"',
    failed: '"codex_error_info":',
    compactsAt(window, cwd) {
      const files = [join(cwd, ".codex"), join(findRoot(cwd), ".codex"), codexFolder()].map((folder) =>
        join(folder, "config.toml"),
      );
      const limit = settingIn(files, COMPACT_LIMIT);
      return Math.min(Number(limit?.replaceAll("_", "")) || Infinity, window * 0.9);
    },
  },
  // Codex lists the approved hooks in its settings, each under the path of its hooks file or the name of its plugin.
  needsApproval(source) {
    const { text = "" } = readSettingsFile(join(codex.userFolder(), "config.toml"));
    const keys = Array.from(text.matchAll(/["']([^"'\n]+):session_start:/g), ([, key = ""]) => key);
    return !keys.some((key) => key.startsWith(`${source}@`) || realPath(key.replaceAll("\\\\", "\\")) === source);
  },
  stepLeft: "In Codex, open /hooks and approve the handoff hooks. Until then, Codex skips them silently.",
};

/** `codex exec -C` records the folder as it was typed, which may be through a symlink. */
function beganIn(root: string, file: string): boolean {
  const cwd = parseString(/"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(startOfFile(file, 2048))?.[1]) ?? "";
  return foldedPath(existsSync(cwd) ? realPath(cwd) : cwd).startsWith(foldedPath(root));
}

function usageIn({ type, payload }: Json): ContextUsage {
  const isReadOnly = payload?.sandbox_policy?.type === "read-only" || payload?.collaboration_mode?.mode === "plan";
  if (type === "turn_context") return { isReadOnly };
  const { primary, secondary } = payload?.rate_limits ?? {};
  const quota = secondary?.used_percent > primary?.used_percent ? secondary : primary;
  const tokens = (type === "token_usage_record" ? payload?.usage : payload?.info?.last_token_usage)?.input_tokens;
  return {
    tokens: tokens > 0 ? tokens : undefined,
    window: payload?.info?.model_context_window ?? payload?.model_context_window,
    quotaPercent: quota?.used_percent,
    resetsAt: quota?.resets_at && quota.resets_at * 1000,
  };
}
