// Loads the bundles that scripts/build.mjs makes. A third of a hook's time would go to compiling them, so V8's compiled
// code is kept in the user's state folder. Node does that itself only from version 22.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { prepareFolder, stateFolder } from "../base/state.js";

const loaded = new Map<string, unknown>();

export function load<T>(bundle: string, isCached: boolean): T {
  if (loaded.has(bundle)) return loaded.get(bundle) as T;
  const filename = fileURLToPath(new URL(bundle, import.meta.url));
  const cache = join(stateFolder("compiled"), `${bundle}-${BUILD}-${process.version}-${process.arch}`);
  const cachedData = isCached && existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(`(function (module, require, moduleUrl) {${readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData,
  });
  // At exit, it also holds the functions that were compiled on first use.
  if (isCached && (!cachedData || script.cachedDataRejected)) process.on("exit", () => keep(script, cache));

  const module = { exports: {} as T };
  script.runInThisContext()(
    module,
    (name: string) => (name.startsWith("./") ? load(name, isCached) : require(name)),
    import.meta.url,
  );
  loaded.set(bundle, module.exports);
  return module.exports;
}

function keep(script: Script, cache: string): void {
  try {
    prepareFolder(dirname(cache));
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { mode: 0o600, flush: true });
    renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // The next hook is only slower.
  }
}
