import { patchedFiles } from "../calls.js";
import type { Host } from "../host.js";
import { commonAction } from "../host.js";
import { codexFolder, codexTranscripts } from "./transcript.js";

export const codex: Host = {
  name: "codex",
  folder: ".codex",
  userFolder: codexFolder,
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
