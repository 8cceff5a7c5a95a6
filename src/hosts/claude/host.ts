import type { Host } from "../host.js";
import { commonAction } from "../host.js";
import { claudeFolder, claudeTranscripts } from "./transcript.js";

export const claude: Host = {
  name: "claude",
  folder: ".claude",
  userFolder: claudeFolder,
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
