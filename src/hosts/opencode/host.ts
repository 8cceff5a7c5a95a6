import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pathsIn } from "../../base/disk.js";
import { isJsonl, type Json } from "../../base/records.js";
import { stateFolder } from "../../base/state.js";
import type { ContextUsage } from "../../session/threshold.js";
import { commonAction } from "../hooks.js";
import { type Host, headerNames } from "../host.js";

export const PLUGIN = "opencode-plugin.mjs";

/** A module that exports our plugin. `scripts` is a relative path or a `file:` URL. */
export function pluginForwarder(scripts: string): string {
  return `export { default } from ${JSON.stringify(`${scripts}/${PLUGIN}`)};\n`;
}

export function opencodeLog(id: string): string {
  return join(stateFolder("opencode"), `${basename(id)}.jsonl`);
}

export const opencode: Host = {
  name: "opencode",
  folder: ".opencode",
  userFolder: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
  packages: "opencode.json",
  stored: (root) => pathsIn(stateFolder("opencode"), isJsonl).filter((file) => headerNames(file, root)),
  hooksFile: {
    file: "plugins/handoff-pack.js",
    text: (_, scripts) => `// Written by \`handoff install\`, which replaces it.\n${pluginForwarder(scripts)}`,
  },
  actionFor: commonAction,
  // The plugin reports the size of the window, and the point at which OpenCode compacts.
  gauge: {
    markers: ['"tokens":{'],
    usageIn: opencodeUsage,
    compacted: '"summary":true',
    failed: '"error":{',
    compactsAt: (window) => window,
  },
};

function opencodeUsage({ message }: Json): ContextUsage | undefined {
  const { input = 0, cache } = message?.tokens ?? {};
  const tokens = input + (cache?.read ?? 0) + (cache?.write ?? 0);
  return tokens > 0 && !message.summary ? { tokens } : undefined;
}
