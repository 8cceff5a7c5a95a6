// Single lines about a checkpoint or a session.

import { oneLine } from "../base/text.js";
import { describeAge } from "../base/time.js";
import type { Pointer } from "../checkpoint/pointer.js";
import type { Ending } from "../session/events.js";
import { filesEdited, type SessionRecord } from "../session/summary.js";
import { listWithin } from "./clip.js";

export const MAX_POINTERS = 5;
export const MERGED = "Its branch was merged: if the task is finished, suggest closing it.";

/** `total` counts the checkpoints that exist, of which `pointers` may be only the first. */
export function pointerLines(pointers: Pointer[], total: number): string[] {
  const lines = pointers.map(({ path, title, branch, ageMs, unusable, merged }) => {
    const where = branch ? `branch ${oneLine(branch, 60)}, ` : "";
    const about = unusable ? `${unusable}, skipped` : `${oneLine(title, 80)} (${where}${describeAge(ageMs)})`;
    return `- ${oneLine(path, 250)}: ${about}${merged ? `. ${MERGED}` : ""}`;
  });
  return total > lines.length
    ? [...lines, `(${total - lines.length} more: the handoff skill's \`list\` shows all.)`]
    : lines;
}

export function mergedLine(slugs: string[]): string {
  const names = oneLine(listWithin(slugs, 300));
  return `- ${slugs.length} tasks whose branches were merged: ${names}. If they are finished, suggest \`close --merged\`.`;
}

const AGENT_NAMES: Record<string, string> = {
  claude: "Claude Code",
  codex: "Codex",
  copilot: "Copilot CLI",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
  pi: "Pi",
};

export function agentName(host: string): string {
  return AGENT_NAMES[host] ?? host;
}

export function describeEnding(ending: Ending | undefined): string {
  const words = {
    finished: "finished its turn",
    interrupted: "was interrupted",
    limit: "hit a usage limit",
    error: "ended in an error",
  };
  if (ending?.how === "finished" && ending.detail) return `moved on. ${oneLine(ending.detail, 100).replace(/\.$/, "")}`;
  return ending ? words[ending.how] : "stopped in mid-turn, or is still running";
}

/** It holds none of the session's words, which may be about anything. */
export function sessionPointer({ host, id, time, summary }: SessionRecord): string {
  const files = filesEdited(summary);
  const edited = files.length > 0 ? `edited ${oneLine(listWithin(files, 200))} and ` : "";
  const age = describeAge(Date.now() - time);
  return `- A session of ${agentName(host)} (${age}) ${edited}${describeEnding(summary.ending)}. To read it: \`handoff recover ${oneLine(id, 60)}\`.`;
}
