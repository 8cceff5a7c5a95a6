// Bundles src/: the CLI into the skill folder, which then works alone wherever it is copied, and the library,
// the remark plugin and the Pi extension into dist/.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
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
  // With DEBUG set, secretlint would log the text that it scans.
  [/node_modules[\\/]debug[\\/]/, "export default () => () => {};"],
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

/** Their modules take milliseconds to load, and an idle hook calls none of them. */
const LOADED_ON_USE = ["createHash", "execFile", "spawn", "spawnSync", "tmpdir"];

/**
 * Importing a built-in module runs all its lazy getters: `node:fs` loads streams, and `node:crypto` Web Crypto. So each
 * name is required by itself, and those that are not used are dropped.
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
        const got = LOADED_ON_USE.includes(name)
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
  // Its build for Node is CommonJS, which loads whole.
  alias: { yaml: join(createRequire(import.meta.url).resolve("yaml/package.json"), "../browser/index.js") },
  define: { VERSION: JSON.stringify(readJson("package.json").version) },
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [validators, unused, requiredBuiltins],
  logLevel: "warning",
};

/**
 * Each file that Node loads costs a millisecond or two, and automatic splitting gives an idle hook nine. So what runs
 * at a session's start is cut by hand: a dynamic import of a module in `chunks` loads that one file, which has its own
 * copy of all that it needs.
 */
function bundle(outdir, chunks, extension, more) {
  const lazy = {
    name: "lazy",
    setup({ onResolve }) {
      for (const [chunk, modules] of Object.entries(chunks)) {
        const filter = new RegExp(`/(${modules.map((path) => basename(path)).join("|")})\\.js$`);
        onResolve({ filter }, ({ kind }) =>
          kind === "dynamic-import" ? { path: `./${chunk}.${extension}`, external: true } : undefined,
        );
      }
    },
  };
  const options = { ...COMMON, ...more, plugins: [lazy, ...COMMON.plugins] };
  return Promise.all(
    Object.entries(chunks).map(([chunk, modules]) => {
      const contents = modules
        .map((path) => `export ${path === "pi/extension" ? "{ default }" : "*"} from "./src/${path}.ts";`)
        .join("");
      return build({ ...options, stdin: { contents, resolveDir: "." }, outfile: `${outdir}/${chunk}.${extension}` });
    }),
  );
}

const SCRIPTS = "skills/handoff/scripts";
const feed = ["commands/resume", "commands/shared/findings-for-model", "commands/shared/autosave"];
const secretlint = ["checkpoint/secretlint"];
const shell = ["session/cited-runs", "session/checks"];

/** As src/cli/load.ts wants them. */
const LOADED = {
  format: "cjs",
  banner: { js: '"use strict";' },
  supported: { "dynamic-import": false },
  define: { ...COMMON.define, "import.meta.url": "moduleUrl" },
};

for (const folder of [SCRIPTS, "dist"]) rmSync(folder, { recursive: true, force: true });
await Promise.all([
  bundle(SCRIPTS, { hook: ["hook/hook"], cli: ["cli/program"], feed, secretlint, shell }, "cjs", LOADED),
  bundle(
    "dist",
    { "handoff-pack": ["pi/extension"], validator: [...feed, "pi/swap/checkpoints"], secretlint, shell },
    "mjs",
  ),
  build({ ...COMMON, entryPoints: ["src/index.ts", "src/remark.ts"], outdir: "dist", splitting: true }),
]);
const built = createHash("sha256");
for (const name of readdirSync(SCRIPTS).sort()) built.update(readFileSync(join(SCRIPTS, name)));
await build({
  ...COMMON,
  entryPoints: { handoff: "src/cli/handoff.ts", "opencode-plugin": "src/opencode/plugin.ts" },
  outdir: SCRIPTS,
  define: { BUILD: JSON.stringify(built.digest("hex").slice(0, 16)) },
});
chmodSync(`${SCRIPTS}/handoff.mjs`, 0o755);

// Pi installs without development dependencies, and needs no types.
const tsc = "node_modules/typescript/bin/tsc";
if (existsSync(tsc)) {
  const args = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
  execFileSync(process.execPath, [tsc, ...args], { stdio: "inherit" });
}
