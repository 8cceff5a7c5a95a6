import { execFileSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { checkpoint, PATH } from "./checkpoint.js";
import { CLI, cleanEnv, run, scratchFolder } from "./process.js";

const FILES = {
  "src/limit.ts": "export const windowMs = 60_000;\nexport const attempts = 5;\nexport function limit() {}\n",
  "src/login.ts": "export function login() {}\n",
  "docs/auth.md": "# Authentication\n",
  ".gitignore": "dist/\n",
};

export function folderAt(root) {
  const env = cleanEnv(scratchFolder());
  const repo = {
    root,
    env,
    path: (path) => join(root, path),
    read: (path) => readFileSync(join(root, path), "utf8"),
    has: (path) => existsSync(join(root, path)),
    remove: (path) => rmSync(join(root, path), { recursive: true }),
    write(path, content) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    },
    edit(path, from, to) {
      expect(repo.read(path)).toContain(from);
      repo.write(
        path,
        repo.read(path).replace(from, () => to),
      );
    },
    git: (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trim(),
    commit(message = "Work") {
      repo.git("add", "-A");
      repo.git("commit", "-q", "--allow-empty", "-m", message);
      return repo.git("rev-parse", "--short", "HEAD");
    },
    clone(...flags) {
      const target = join(scratchFolder(), "clone");
      repo.git("clone", "-q", ...flags, `file://${root}`, target);
      return folderAt(target);
    },
    /** Every file with its bytes, `.git` included. */
    snapshot: () =>
      Object.fromEntries(
        readdirSync(root, { recursive: true })
          .filter((path) => lstatSync(join(root, path)).isFile())
          .map((path) => [path, readFileSync(join(root, path), "latin1")]),
      ),

    run: (args, { cwd = "", cli = CLI, input, ...options } = {}) =>
      run(process.execPath, ["--max-old-space-size=256", cli, ...args], {
        cwd: join(root, cwd),
        env: { ...env, ...options.env },
        input,
      }),
    handoff: (...args) => repo.run(args),
    json: async (...args) => JSON.parse((await repo.handoff(...args, "--format", "json")).stdout),
    findings: async (...args) => (await repo.json("check", ...args)).files.flatMap(({ findings }) => findings),
    rules: async (...args) => (await repo.findings(...args)).map(({ rule }) => rule),
    /** Writes a checkpoint and saves it, which must succeed. */
    async save(sections, path = PATH, ...flags) {
      repo.write(path, checkpoint(sections));
      const result = await repo.handoff("save", path, ...flags);
      expect(result, result.stdout + result.stderr).toMatchObject({ exitCode: 0 });
      return result;
    },
    hook: (host, event, options) =>
      repo.run(["hook", host], { input: JSON.stringify({ session_id: "s", cwd: root, ...event }), ...options }),
    /** What a session would be given: a new one, unless `event` says otherwise. */
    async briefing(options, event) {
      const start = { hook_event_name: "SessionStart", source: "startup", ...event };
      const { stdout } = await repo.hook("claude", start, options);
      return (stdout && JSON.parse(stdout).hookSpecificOutput?.additionalContext) || "";
    },
    briefingAfterCompaction: (transcript_path) => repo.briefing({}, { source: "compact", transcript_path }),
    /** As the shell tool of the Claude Code session `id` would run it. */
    inSession: (id, ...args) => repo.run(args, { env: { CLAUDE_CODE_SESSION_ID: id } }),
  };
  return repo;
}

export function createFolder(files = {}, name = "project") {
  const folder = folderAt(join(scratchFolder(), name));
  for (const [path, content] of Object.entries({ ...FILES, ...files })) folder.write(path, content);
  return folder;
}

export function createRepository(files, name) {
  const repo = createFolder(files, name);
  repo.git("init", "-q", "-b", "main");
  repo.commit("Start");
  return repo;
}

export async function repositoryWithSavedCheckpoint(sections, files) {
  const repo = createRepository(files);
  await repo.save(sections);
  repo.commit("Checkpoint");
  return repo;
}

/** The same files in a new folder, with a new HOME. This is much quicker than making them again. */
export function copyOf(repo) {
  const copy = folderAt(join(scratchFolder(), "project"));
  cpSync(repo.root, copy.root, { recursive: true, preserveTimestamps: true });
  return copy;
}

/** Makes a repository when it is first needed, and gives each caller a copy. */
export function copiesOf(make) {
  let original = null;
  return async () => {
    original ??= make();
    return copyOf(await original);
  };
}

/** A repository with the usual checkpoint, saved and committed earlier in this test file. */
export const savedRepository = copiesOf(repositoryWithSavedCheckpoint);
