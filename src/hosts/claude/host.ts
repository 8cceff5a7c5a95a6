import { escaped, hookCommand } from "../hook-command.js";
import type { HookSettings } from "../hooks.js";
import { commonAction, hookGroups } from "../hooks.js";
import type { Host } from "../host.js";
import { claudeUsage } from "./records.js";
import { claudeFolder, claudeTranscripts } from "./transcript.js";

const hooks: HookSettings = {
  file: "settings.json",
  // PostToolUse misses commands that fail, and older versions have no PostToolBatch.
  events: {
    SessionStart: undefined,
    PostToolUse: "Write|Edit|MultiEdit",
    PostToolBatch: undefined,
    SessionEnd: "clear",
  },
  timeout: 30,
  localFile: "settings.local.json",
  rootVariable: "CLAUDE_PROJECT_DIR",
};

export const claude: Host = {
  name: "claude",
  folder: ".claude",
  userFolder: claudeFolder,
  hasOwnSkills: true,
  packages: "plugins/cache",
  transcripts: claudeTranscripts,
  hooks,
  actionFor: commonAction,
  gauge: {
    markers: ['"usage":{'],
    loadIn: claudeUsage,
    compacted: '"subtype":"compact_boundary"',
    window: 200_000,
    // It keeps 33,000 tokens free, and compacts a window of a million between 360,000 and 380,000.
    compactsAt(window) {
      const { CLAUDE_CODE_AUTO_COMPACT_WINDOW: tokens, CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: percent } = process.env;
      const usable = Math.min(window, Number(tokens) || 393_000);
      return Math.min(usable - 33_000, (usable * (Number(percent) || 100)) / 100);
    },
  },
  headless(args, scripts) {
    const settings = JSON.stringify({
      hooks: hookGroups(hooks, `${hookCommand(escaped(`${scripts}/handoff.mjs`), "claude")} run`),
    });
    const ours = args.some((arg) => /^--settings(?:=|$)/.test(arg)) ? [] : ["--settings", settings];
    return { args: [...args, "-p", "--output-format", "stream-json", "--verbose", ...ours] };
  },
};
