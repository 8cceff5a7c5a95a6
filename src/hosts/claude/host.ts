import { join } from "node:path";
import type { Host } from "../host.js";
import { commonAction } from "../host.js";
import { claudeTranscripts } from "./transcript.js";

export const claude: Host = {
  name: "claude",
  folder: ".claude",
  userFolder: (home, env) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  hasOwnSkills: true,
  transcripts: claudeTranscripts,
  hooks: {
    file: "settings.json",
    events: { SessionStart: undefined, PostToolUse: "Write|Edit|MultiEdit" },
    timeout: 30,
    projectRoot: "$CLAUDE_PROJECT_DIR/",
  },
  actionFor: commonAction,
};
