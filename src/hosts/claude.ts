import { join } from "node:path";
import { commonOccasion, type Host } from "./host.js";

export const claude: Host = {
  name: "claude",
  folder: ".claude",
  userFolder: (home, env) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  hasOwnSkills: true,
  hooks: {
    file: "settings.json",
    events: { SessionStart: undefined, PostToolUse: "Write|Edit|MultiEdit" },
    timeout: 30,
    projectRoot: "$CLAUDE_PROJECT_DIR/",
  },
  occasionOf: commonOccasion,
};
