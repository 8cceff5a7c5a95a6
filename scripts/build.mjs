// Bundles src/ twice: the CLI into the skill folder, which then works alone wherever it is copied, and the library,
// the remark plugin and the Pi extension into dist/.

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Compiling a schema at run time would cost 100 ms. */
const validators = {
  name: "validators",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^validator:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "validator" }));
    onLoad({ filter: /./, namespace: "validator" }, ({ path }) => {
      const ajv = new Ajv({ code: { source: true, esm: true }, unicode: false, logger: false });
      return { contents: standalone(ajv, ajv.compile(readJson(`schemas/${path}.schema.json`))) };
    });
  },
};

/** Parts of dependencies that are never used, and would be loaded on every run. */
const UNUSED = [
  // gray-matter's own engines: js-yaml, and one that calls eval.
  [/gray-matter[\\/]lib[\\/]engines\.js$/, "module.exports = {};"],
  // secretlint's profiler keeps every mark for good, and searches them all for each new one.
  [/@secretlint[\\/]profiler[\\/]/, "export const secretLintProfiler = { mark() {} };"],
  // atomically's signal handlers would take over those of a host, and synchronous writes leave them nothing to do.
  [/node_modules[\\/]when-exit[\\/]/, "export default () => {};"],
  // The preset's one lazy chunk, 900 KB that read PKCS #12 files for a rule that is not run.
  [/preset-recommend[\\/]module[\\/]index-BDnqZat0\.js$/, ""],
];
const unused = {
  name: "unused",
  setup({ onLoad }) {
    for (const [filter, contents] of UNUSED) onLoad({ filter }, () => ({ contents }));
  },
};

async function bundle(outdir, entryPoints) {
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    outExtension: { ".js": ".mjs" },
    loader: { ".md": "text" },
    define: { VERSION: JSON.stringify(readJson("package.json").version) },
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
    plugins: [validators, unused],
    logLevel: "warning",
  });
}

await bundle("skills/handoff/scripts", {
  handoff: "src/cli/handoff.ts",
  "opencode-plugin": "src/hosts/opencode-plugin.ts",
});
chmodSync("skills/handoff/scripts/handoff.mjs", 0o755);
await bundle("dist", { pi: "src/hosts/pi/extension.ts", index: "src/index.ts", remark: "src/remark.ts" });

// Pi installs without development dependencies, and needs no types.
const tsc = "node_modules/typescript/bin/tsc";
if (existsSync(tsc)) {
  const args = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
  execFileSync(process.execPath, [tsc, ...args], { stdio: "inherit" });
}
