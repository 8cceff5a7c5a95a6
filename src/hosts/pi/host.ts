import type { Host } from "../host.js";
import { piFolder, piTranscripts } from "./transcript.js";

export const pi: Host = {
  name: "pi",
  folder: ".pi",
  userFolder: piFolder,
  installsItself: true,
  packages: "settings.json",
  transcripts: piTranscripts,
  headless: (args) => ({ args: [...args, "--mode", "json", "-p"] }),
};
