import { reserve } from "../../base/reserve.js";
import type { Host } from "../host.js";
import { commonAction } from "../host.js";
import { geminiFolder, geminiTranscripts, wasCompressedSinceBriefing } from "./transcript.js";

export const gemini: Host = {
  name: "gemini",
  folder: ".gemini",
  userFolder: geminiFolder,
  transcripts: geminiTranscripts,
  hooks: {
    file: "settings.json",
    events: { SessionStart: undefined, BeforeAgent: undefined, AfterTool: "write_file|replace" },
    timeout: 30_000,
    // Project hooks run only when Gemini is started in the root.
    projectRoot: "",
  },
  // Gemini drops what SessionStart says after /clear, and has no event that follows compression. Both are caught
  // up with at the next prompt: the first by a session id that is new, the second by a look at the transcript.
  actionFor(event) {
    const { hook_event_name, source, session_id, transcript_path } = event;
    if (source === "clear") return undefined;
    const isNewSession = reserve(`gemini-${session_id}`) === "first";
    if (hook_event_name !== "BeforeAgent") return commonAction(event);
    const wasCompressed = (): Promise<boolean> => wasCompressedSinceBriefing(transcript_path ?? "").catch(() => false);
    return { briefing: true, isDue: isNewSession ? undefined : wasCompressed };
  },
};
