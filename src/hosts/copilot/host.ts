import type { Host } from "../host.js";
import { copilotFolder, copilotTranscripts } from "./transcript.js";

export const copilot: Host = {
  name: "copilot",
  folder: ".copilot",
  userFolder: copilotFolder,
  transcripts: copilotTranscripts,
  stepLeft: "copilot gets the skill and no hooks. Begin a session by asking it to resume the handoff.",
};
