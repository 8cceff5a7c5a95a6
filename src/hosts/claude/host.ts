import { homedir } from "node:os";
import { join } from "node:path";
import { pathsIn } from "../../base/disk.js";
import { isJsonl, type Json } from "../../base/records.js";
import type { ContextUsage } from "../../session/threshold.js";
import { commonAction, type HookSettings } from "../hooks.js";
import type { Host } from "../host.js";
import { settingIn } from "../settings.js";

export const claudeHooks: HookSettings = {
  file: "settings.json",
  // PostToolUse misses commands that fail, and older versions have no PostToolBatch.
  events: {
    SessionStart: undefined,
    UserPromptSubmit: undefined,
    PostToolUse: "Write|Edit|MultiEdit",
    PostToolBatch: undefined,
    SessionEnd: "clear",
  },
  timeout: 30,
  localFile: "settings.local.json",
  rootVariable: "CLAUDE_PROJECT_DIR",
};

export function claudeFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
}

export const claude: Host = {
  name: "claude",
  folder: ".claude",
  userFolder: claudeFolder,
  ownSkills: { manifest: ".claude-plugin/plugin.json" },
  packages: "plugins/cache",
  resumesAfterLimit: true,
  stored(root) {
    // Claude Code records an accented letter as one character (NFC), even where the disk has two (NFD).
    const prefixes = [storeName(root), storeName(root.normalize())];
    const isOurs = (name: string): boolean => prefixes.some((prefix) => name.toLowerCase().startsWith(prefix));
    const folders = pathsIn(join(claudeFolder(), "projects"), isOurs);
    return folders.flatMap((folder) => pathsIn(folder, isJsonl));
  },
  hooks: claudeHooks,
  actionFor: commonAction,
  variables: { pid: "CLAUDE_PID", plugin: "CLAUDE_PLUGIN_ROOT" },
  gauge: {
    markers: ['"usage":{'],
    usageIn: claudeUsage,
    compacted: '"subtype":"compact_boundary"',
    failed: '"isApiErrorMessage":true',
    window: 200_000,
    compactsAt,
  },
};

/** Claude Code keeps 33,000 tokens free. By default it compacts a window of a million tokens at 360,000 to 380,000. */
function compactsAt(window: number, cwd: string): number {
  const { CLAUDE_CODE_AUTO_COMPACT_WINDOW: tokens, CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: percent } = process.env;
  const project = join(process.env.CLAUDE_PROJECT_DIR || cwd, ".claude");
  const files = ["settings.local.json", "settings.json"].map((name) => join(project, name));
  files.push(join(claudeFolder(), "settings.json"));
  if (settingIn(files, /"autoCompactEnabled"\s*:\s*(\w+)/) === "false") return window;
  const configured = Number(tokens) || Number(settingIn(files, /"autoCompactWindow"\s*:\s*(\d+)/));
  const usable = Math.min(window, configured || 393_000);
  return Math.min(usable - 33_000, (usable * (Number(percent) || 100)) / 100);
}

function claudeUsage({ message, isSidechain }: Json): ContextUsage | undefined {
  const { input_tokens = 0, cache_read_input_tokens = 0, cache_creation_input_tokens = 0 } = message?.usage ?? {};
  const tokens = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
  return tokens > 0 && !isSidechain ? { tokens } : undefined;
}

/** The start of the name under which Claude Code stores the sessions of `folder`. A drive letter may be in either case. */
export function storeName(folder: string): string {
  return folder
    .replace(/[^a-zA-Z0-9]/g, "-")
    .slice(0, 200)
    .toLowerCase();
}
