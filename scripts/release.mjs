// Commits a built tree to a local branch or tag: npm run release -- <ref>. A name such as v1.2.3 is a tag.
// The work tree, the index and HEAD stay as they are, and nothing is pushed.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { manifestsOf } from "./manifests.mjs";

const succeeds = (...args) => spawnSync("git", args).status === 0;
const git = (args, options) => execFileSync("git", args, { encoding: "utf8", ...options }).trim();

function refuse(message) {
  console.error(`release: ${message}`);
  process.exit(2);
}

const [name] = process.argv.slice(2);
if (!name) refuse("Name a branch or a tag: npm run release -- release");
const ref = name.startsWith("refs/") ? name : `refs/${/^v\d/.test(name) ? "tags" : "heads"}/${name}`;
if (!succeeds("check-ref-format", ref)) refuse(`${name} cannot name a branch or a tag.`);
const parent = succeeds("rev-parse", "--verify", ref) ? git(["rev-parse", ref]) : "";
if (parent && ref.startsWith("refs/tags/")) refuse(`The tag ${name} exists, and a tag is never moved.`);
if (parent && !succeeds("cat-file", "-e", `${ref}:gemini-extension.json`))
  refuse(`${name} holds something other than a release.`);

await import("./build.mjs");
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "handoff-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const tree = join(scratch, "tree");
const docs = git(["ls-files", "docs/*.md", ":(exclude)docs/*/*"]).split("\n");
for (const path of [...manifest.files.filter((path) => !path.includes("*")), ...docs, "README.md", "LICENSE"])
  cpSync(path, join(tree, path), { recursive: true });

const manifests = manifestsOf(manifest);
manifests["package.json"].files = [...manifest.files, ...Object.keys(manifests).slice(1)];
for (const [path, content] of Object.entries(manifests)) {
  mkdirSync(dirname(join(tree, path)), { recursive: true });
  writeFileSync(join(tree, path), `${JSON.stringify(content, null, 2)}\n`);
}

const env = {
  ...process.env,
  GIT_DIR: git(["rev-parse", "--absolute-git-dir"]),
  GIT_WORK_TREE: tree,
  GIT_INDEX_FILE: join(scratch, "index"),
};
git(["add", "--force", "."], { cwd: tree, env });
const message = `Release ${manifest.version}, built from ${git(["describe", "--always", "--dirty", "--exclude=*"])}`;
const commit = git(["commit-tree", git(["write-tree"], { env }), ...(parent ? ["-p", parent] : []), "-m", message]);
git(["update-ref", ref, commit, parent]);
console.log(`${ref}: ${message}`);
