// Copilot in VS Code runs the hooks of Copilot CLI, and may run those of Claude Code, but with events of its own.

import { type Json, listOf } from "../../base/records.js";
import { patchedFiles } from "../../shell/prefilter.js";
import { commonAction, editorEvent } from "../hooks.js";
import type { Host } from "../host.js";
import { copilot } from "./host.js";

export const vscode: Host = {
  name: copilot.name,
  folder: copilot.folder,
  userFolder: copilot.userFolder,
  isCaller(
    { hookEventName, hook_event_name: name = hookEventName, source, timestamp, tool_use_id, permission_mode },
    hook,
  ) {
    if (hook === "copilot") return Boolean(name);
    // Copilot CLI runs Claude Code's hooks with the same events, but its own hooks have already answered them.
    if (hook !== "claude" || process.env.COPILOT_CLI) return false;
    return Boolean(hookEventName || source === "new" || (timestamp && tool_use_id && !permission_mode));
  },
  // Its documentation has given these keys in both spellings.
  eventOf({ hookEventName, hook_event_name = hookEventName, sessionId, session_id = sessionId, ...input }) {
    const edit: Json = /create|edit|replace|patch/i.test(input.tool_name) ? { ...input.tool_input } : {};
    const replaced = listOf(edit.replacements).map((each) => each?.filePath);
    const written = [edit.filePath, ...listOf(edit.files), ...replaced, ...patchedFiles(String(edit.input))];
    return editorEvent(hook_event_name, session_id, input.cwd, input.tool_use_id, written);
  },
  actionFor: commonAction,
};
