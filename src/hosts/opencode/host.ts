import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { commonAction } from "../hooks.js";
import type { Host } from "../host.js";
import { opencodeTranscripts, opencodeUsage } from "./transcript.js";

const PLUGIN = "opencode-plugin.mjs";

export const opencode: Host = {
  name: "opencode",
  folder: ".opencode",
  userFolder: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
  packages: "opencode.json",
  transcripts: opencodeTranscripts,
  hooksFile: {
    file: "plugins/handoff-pack.js",
    text: (_, scripts) =>
      `// Written by \`handoff install\`, which replaces it.\nexport * from ${JSON.stringify(`${scripts}/${PLUGIN}`)};\n`,
  },
  actionFor: commonAction,
  // The plugin tells the window, and how much of it is kept free for the answer.
  gauge: {
    markers: ['"tokens":{'],
    loadIn: opencodeUsage,
    compacted: '"summary":true',
    compactsAt: (window) => window,
  },
  headless: (args, scripts) => ({
    args: ["run", ...args.slice(args[0] === "run" ? 1 : 0), "--format", "json"],
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ plugin: [pathToFileURL(join(scripts, PLUGIN)).href] }) },
  }),
};
