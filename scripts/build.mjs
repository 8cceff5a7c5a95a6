// Bundles src/: the CLI into the skill folder, which then works alone wherever it is copied, and the library,
// the remark plugin and the Pi extension into dist/.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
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
      const ajv = new Ajv({ code: { source: true, esm: true }, inlineRefs: false, unicode: false, logger: false });
      return { contents: standalone(ajv, ajv.compile(readJson(`schemas/${path}.schema.json`))) };
    });
  },
};

/** Parts of dependencies that are never used, and would be loaded on every run. */
const UNUSED = [
  // gray-matter's own engines: js-yaml, and one that calls eval.
  [/gray-matter[\\/]lib[\\/]engines\.js$/, "module.exports = {};"],
  // secretlint's profiler never frees its marks, and searches all of them for each new mark.
  [/@secretlint[\\/]profiler[\\/]/, "export const secretLintProfiler = { mark() {} };"],
  // With DEBUG set, secretlint would log the text that it scans.
  [/node_modules[\\/]debug[\\/]/, "export default () => () => {};"],
  // atomically's signal handlers would replace the host's handlers, and synchronous writes do not need them.
  [/node_modules[\\/]when-exit[\\/]/, "export default () => {};"],
  // The preset's only lazy chunk: 900 KB of code that reads PKCS #12 files, for a rule that we do not run.
  [/preset-recommend[\\/]module[\\/]index-BDnqZat0\.js$/, ""],
];
/** The patches that have not matched a file yet. An upgrade that moves a file must not undo a patch silently. */
const unmatched = new Set(UNUSED.map(([filter]) => filter));
const unused = {
  name: "unused",
  setup({ onLoad }) {
    for (const [filter, contents] of UNUSED)
      onLoad({ filter }, () => {
        unmatched.delete(filter);
        return { contents };
      });
  },
};

/** These modules take milliseconds to load, and an idle hook uses neither. Import only functions from them. */
const LOADED_ON_USE = ["node:child_process", "node:crypto"];

/**
 * Importing a built-in module runs all its lazy getters: `node:fs` loads streams, and `node:crypto` loads Web Crypto.
 * So each exported name gets its own `require`, and the unused names are dropped.
 */
const requiredBuiltins = {
  name: "required-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin", sideEffects: false } : undefined,
    );
    onLoad({ filter: /./, namespace: "builtin" }, async ({ path }) => {
      const exported = Object.keys(await import(path)).map((name, index) => {
        const value = `require("${path}")${name === "default" ? "" : `.${name}`}`;
        const got = LOADED_ON_USE.includes(path)
          ? `(...args) => ${value}(...args)`
          : `/* @__PURE__ */ (() => ${value})()`;
        return `const _${index} = ${got}; export { _${index} as ${name} };`;
      });
      return { contents: exported.join("\n") };
    });
  },
};

const COMMON = {
  bundle: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  outExtension: { ".js": ".mjs" },
  loader: { ".md": "text" },
  // The `yaml` package's build for Node is CommonJS, from which unused code cannot be dropped.
  alias: { yaml: join(createRequire(import.meta.url).resolve("yaml/package.json"), "../browser/index.js") },
  define: { VERSION: JSON.stringify(readJson("package.json").version) },
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [validators, unused, requiredBuiltins],
  logLevel: "warning",
};

/**
 * esbuild groups modules into chunks by which entry points and dynamic imports need them. That would split an idle
 * hook's code into many small files, which take a millisecond each to load. So every entry point and dynamic import is
 * made to import `core` too, which keeps `core` in one chunk.
 */
async function bundle(outdir, entryPoints, core) {
  const late = new Set(Object.values(entryPoints).map((path) => resolve(path)));
  const keepWhole = {
    name: "keep-core-whole",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^\..*\.js$/ }, ({ kind, path, resolveDir }) => {
        if (kind === "dynamic-import") late.add(resolve(resolveDir, path.replace(/js$/, "ts")));
      });
      onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const addition = late.has(path) ? `import ${JSON.stringify(resolve(core))};` : "";
        return { contents: readFileSync(path, "utf8") + addition, loader: "ts" };
      });
    },
  };
  const plugins = [keepWhole, ...COMMON.plugins];
  const { outputFiles } = await build({ ...COMMON, entryPoints, outdir, splitting: true, write: false, plugins });
  writeReproducibly(outdir, outputFiles);
}

/**
 * esbuild's hash in a chunk's name depends on where the dependencies are installed, so `doctor` would see two builds of
 * one commit as different versions. This replaces each hash with a hash of the code alone.
 */
function writeReproducibly(outdir, files) {
  const HASH = /(?<=-)[A-Z\d]{8}(?=\.mjs)/g;
  const digest = (text) => createHash("sha256").update(text.replace(HASH, "")).digest("hex").slice(0, 8);
  const hashes = new Map(files.map(({ path, text }) => [basename(path).match(HASH)?.[0], digest(text)]));
  const renamed = (text) => text.replace(HASH, (hash) => hashes.get(hash) ?? hash);
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of files)
    writeFileSync(join(outdir, renamed(basename(path))), renamed(text), { flag: "wx" });
}

const SCRIPTS = "skills/handoff/scripts";

for (const folder of [SCRIPTS, "dist"]) rmSync(folder, { recursive: true, force: true });
await Promise.all([
  bundle(
    SCRIPTS,
    {
      handoff: "src/cli/handoff.ts",
      "opencode-plugin": "src/opencode/plugin.ts",
      "pi-extension": "src/pi/installed.ts",
    },
    "src/hook/hook.ts",
  ),
  bundle(
    "dist",
    { "handoff-pack": "src/pi/extension.ts", index: "src/index.ts", remark: "src/remark.ts" },
    "src/pi/briefing.ts",
  ),
]);
if (unmatched.size > 0) {
  for (const folder of [SCRIPTS, "dist"]) rmSync(folder, { recursive: true });
  throw new Error(
    `No file of a dependency matches ${[...unmatched].join(" or ")}. Update UNUSED in scripts/build.mjs.`,
  );
}
chmodSync(`${SCRIPTS}/handoff.mjs`, 0o755);

// Pi installs without development dependencies, and needs no types.
const tsc = "node_modules/typescript/bin/tsc";
if (existsSync(tsc)) {
  const args = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
  execFileSync(process.execPath, [tsc, ...args], { stdio: "inherit" });
}
