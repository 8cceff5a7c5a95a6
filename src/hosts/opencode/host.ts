import { homedir } from "node:os";
import { join } from "node:path";
import type { Host } from "../host.js";
import { commonAction } from "../host.js";
import { opencodeTranscripts } from "./transcript.js";

export const opencode: Host = {
  name: "opencode",
  folder: ".opencode",
  userFolder: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
  transcripts: opencodeTranscripts,
  plugin: { file: "plugins/handoff-pack.js", module: "opencode-plugin.mjs" },
  actionFor: commonAction,
};
