import { join } from "node:path";
import type { Host } from "../host.js";
import { commonAction, patchedFiles } from "../host.js";
import { codexTranscripts } from "./transcript.js";

export const codex: Host = {
  name: "codex",
  folder: ".codex",
  userFolder: (home, env) => env.CODEX_HOME || join(home, ".codex"),
  transcripts: codexTranscripts,
  hooks: {
    file: "hooks.json",
    events: { SessionStart: undefined, PostToolUse: "apply_patch" },
    timeout: 30,
    // Codex runs hooks in the session's folder, and has no variable for the project's.
    projectRoot: "$(git rev-parse --show-toplevel || pwd)/",
  },
  actionFor(event) {
    if (event.hook_event_name !== "PostToolUse") return commonAction(event);
    return { written: patchedFiles(String(event.tool_input?.command)) };
  },
  stepLeft: "In Codex, open /hooks and approve the two handoff hooks. Until then, it skips them without a word.",
};
