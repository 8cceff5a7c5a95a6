import { join } from "node:path";
import type { Host } from "../host.js";
import { commonAction } from "../host.js";

export const opencode: Host = {
  name: "opencode",
  folder: ".opencode",
  userFolder: (home, env) => join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
  plugin: { file: "plugins/handoff-pack.js", module: "opencode-plugin.mjs" },
  actionFor: commonAction,
};
