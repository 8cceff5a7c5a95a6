import { join } from "node:path";
import type { Host } from "../host.js";
import { piTranscripts } from "./transcript.js";

export const pi: Host = {
  name: "pi",
  folder: ".pi",
  userFolder: (home) => join(home, ".pi"),
  installsItself: true,
  transcripts: piTranscripts,
};
