import { modified } from "../../base/disk.js";
import { reserve } from "../../base/reserve.js";
import { commonAction } from "../hooks.js";
import type { Host } from "../host.js";
import { COMPRESSED, geminiFolder, geminiTranscripts, geminiUsage } from "./transcript.js";

export const gemini: Host = {
  name: "gemini",
  folder: ".gemini",
  userFolder: geminiFolder,
  packages: "extensions",
  transcripts: geminiTranscripts,
  hooks: {
    file: "settings.json",
    events: { SessionStart: undefined, BeforeAgent: undefined, AfterTool: undefined, SessionEnd: undefined },
    timeout: 30_000,
  },
  // A subagent's events look like its parent's. While one works, its own chat is the file that was written last.
  eventOf(event) {
    const { transcript_path: file = "", session_id: id } = event;
    const subagents = geminiTranscripts.subagentFiles?.(file, { id }) ?? [];
    return { ...event, agent_id: subagents.find((subagent) => modified(subagent) > modified(file)) };
  },
  // Gemini drops what SessionStart says after /clear. The next prompt catches up: its session id is new.
  actionFor(event) {
    const { hook_event_name: name, source, session_id } = event;
    if (source === "clear") return undefined;
    const isNewSession =
      /^(?:SessionStart|BeforeAgent)$/.test(name ?? "") && reserve(`gemini-${session_id}`) === "first";
    return name === "BeforeAgent" && isNewSession ? { type: "brief", after: "clearing" } : commonAction(event);
  },
  compactsSilently: true,
  gauge: {
    markers: ['"tokens":{'],
    loadIn: geminiUsage,
    compacted: JSON.stringify(COMPRESSED),
    window: 1_048_576,
    compactsAt: (window) => window / 2,
  },
  headless: (args) => ({ args: [...args, "-o", "stream-json"] }),
};
