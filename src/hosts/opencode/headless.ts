import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { digest } from "../../base/digest.js";
import { prepareFolder, stateFolder } from "../../base/state.js";
import { replaceFile } from "../../base/write.js";
import { type HeadlessHost, refusalOf, sumOf } from "../launch.js";
import { convertError } from "./convert.js";
import { PLUGIN, pluginForwarder } from "./host.js";
import { isVersion1 } from "./program.js";

export const opencodeHeadless: HeadlessHost = {
  start(args, scripts, program) {
    const isVersion2 = args.includes("--standalone") || (program && !isVersion1(program));
    const own = args.slice(args[0] === "run" ? 1 : 0).filter((arg) => arg !== "--standalone");
    const plugin = isVersion2 ? pluginFolder(scripts) : join(scripts, PLUGIN);
    return {
      // Version 2's shared service would keep the environment that it started with, and would outlive the run.
      args: ["run", ...own, ...(isVersion2 ? ["--standalone"] : []), "--format", "json"],
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ plugin: [pathToFileURL(plugin).href] }) },
    };
  },
  reportsCost: true,
  read({ type, part, error, resetsAt }, printed) {
    if (type === "error") {
      const { name, data } = error?.type ? convertError(error) : (error ?? {});
      printed.error = `${data?.statusCode ?? name} ${data?.message ?? ""}`;
      if (error?.retryAfterMs) printed.resetsAt = Date.now() + error.retryAfterMs;
      // Our plugin prints this line in version 1.
      if (resetsAt) Object.assign(printed, { resetsAt, isWaiting: true });
    }
    if (/rejected permission|cannot ask the user for permission/.test(part?.state?.error))
      printed.refusal ??= refusalOf(part.tool, "--auto");
    printed.hasEnded = type === "step_finish" && part?.reason === "stop";
    if (type !== "step_finish") return;
    const { input, output, reasoning, cache } = part?.tokens ?? {};
    printed.tokens += sumOf(input, output, reasoning, cache?.read, cache?.write);
    printed.costUsd += sumOf(part?.cost);
    printed.error = undefined;
  },
};

/** Version 2 ignores a configured plugin that is a file, so this writes a folder that forwards to ours. */
function pluginFolder(scripts: string): string {
  const folder = join(prepareFolder(stateFolder("plugins")), digest(scripts).slice(0, 16));
  replaceFile(folder, "server.mjs", pluginForwarder(pathToFileURL(scripts).href));
  return folder;
}
