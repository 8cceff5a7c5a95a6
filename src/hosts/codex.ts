import { join } from "node:path";
import { commonOccasion, type Host, patchedFiles } from "./host.js";

export const codex: Host = {
  name: "codex",
  folder: ".codex",
  userFolder: (home, env) => env.CODEX_HOME || join(home, ".codex"),
  hooks: {
    file: "hooks.json",
    events: { SessionStart: undefined, PostToolUse: "apply_patch" },
    timeout: 30,
    // Codex runs hooks in the session's folder, and has no variable for the project's.
    projectRoot: "$(git rev-parse --show-toplevel || pwd)/",
  },
  occasionOf(event) {
    if (event.hook_event_name !== "PostToolUse") return commonOccasion(event);
    return { written: patchedFiles(String(event.tool_input?.command)) };
  },
  stepLeft: "In Codex, open /hooks and approve the two handoff hooks. Until then, it skips them without a word.",
};
