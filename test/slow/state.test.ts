// What is kept outside the repository, and what happens when it cannot be.

import { execFileSync } from "node:child_process";
import {
  cpSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { listNotes, readNote, reserve, stateFolder, takeNote, writeNote } from "../../src/base/state.js";
import { briefingsIn, PATH } from "../support/checkpoint.js";
import { claudeSession, edit, prompt, usage } from "../support/claude-transcript.js";
import { CLI, run, scratchFolder } from "../support/process.js";
import { createFolder, repositoryWithSavedCheckpoint } from "../support/repository.js";

beforeEach(() => {
  process.env.XDG_STATE_HOME = scratchFolder();
});

const inside = (folder) => readdirSync(folder).map((name) => join(folder, name));
const age = (folder, days) => {
  const time = new Date(Date.now() - days * 86_400_000);
  for (const path of inside(folder)) utimesSync(path, time, time);
};

test("keys that differ only in Chinese, in case, in punctuation or far from either end are different notes", () => {
  const long = "x".repeat(300);
  const keys = ["/项目/导出", "/项目/登录", "a/b", "a_b", "A_b", `${long}1${long}`, `${long}2${long}`, "../../up"];
  for (const key of keys) expect(writeNote(key, { key })).toBe(true);
  expect(keys.map((key) => readNote(key).key)).toEqual(keys);
  expect(keys.map((key) => reserve(key))).toEqual(keys.map(() => "first"));
});

test("notes are listed by the start of their keys, newest first, and each is taken once", () => {
  const long = { text: "word ".repeat(5000) };
  writeNote("left-/导出-1", long);
  age(stateFolder("notes"), 1);
  writeNote("left-/导出-2", { text: "new" });
  writeNote("left-/登录-1", { text: "elsewhere" });
  const listed = listNotes("left-/导出-");
  expect(listed).toMatchObject([{ key: "left-/导出-2" }, { key: "left-/导出-1", note: long }]);
  expect(Math.round((listed[0].time - listed[1].time) / 86_400_000)).toBe(1);
  expect([takeNote("left-/导出-1"), takeNote("left-/导出-1"), listNotes("left-").length]).toEqual([long, undefined, 2]);
});

test("notes are private, and expire after thirty days", () => {
  mkdirSync(stateFolder(""), { mode: 0o755 });
  writeNote("old", {});
  age(stateFolder("notes"), 29);
  writeNote("recent", {});
  expect(readNote("old")).toEqual({});
  age(stateFolder("notes"), 31);
  writeNote("new", {});
  expect(listNotes("").map(({ key }) => key)).toEqual(["new"]);
  if (process.platform !== "win32") expect(statSync(stateFolder("")).mode & 0o077).toBe(0);
});

test("one owner acts on an event, and another may when the same event comes again later", () => {
  const turns = () => ["b", "a", "b"].map((owner) => reserve("event", owner));
  expect([reserve("event", "a"), reserve("once"), turns()]).toEqual(["first", "first", ["taken", "mine", "taken"]]);
  age(stateFolder("notes"), 0.01);
  expect([reserve("once"), turns()]).toEqual(["mine", ["first", "taken", "mine"]]);
});

/** What the hook says at a start, after a faulty checkpoint is written, and when the context is nearly full. */
async function answers(repo, { cli = CLI, limit = "", env = {} } = {}) {
  const transcript_path = claudeSession(
    repo,
    "s",
    prompt("Add limits"),
    ...edit(repo.path("src/limit.ts")),
    usage(190_000),
  );
  const said = [];
  for (const event of [
    { hook_event_name: "SessionStart", source: "startup" },
    { hook_event_name: "PostToolUse", tool_input: { file_path: PATH } },
    { hook_event_name: "PostToolBatch", transcript_path, context_window: { context_window_size: 200_000 } },
  ]) {
    const { stdout, exitCode } = await run("sh", ["-c", `${limit}\nexec node "$0" hook claude`, cli], {
      cwd: repo.root,
      env: { ...repo.env, ...env },
      input: JSON.stringify({ session_id: "s", cwd: repo.root, ...event }),
    });
    expect(exitCode).toBe(0);
    said.push(stdout);
  }
  return {
    briefing: briefingsIn(said[0]) === 1,
    findings: said[1].includes("[constraint-dropped]"),
    autosave: said[2].includes("The context is filling up"),
  };
}

const ALL = { briefing: true, findings: true, autosave: true };
const stateOf = (repo) => join(repo.env.HOME, ".local/state/handoff-pack");

async function faulty() {
  const repo = await repositoryWithSavedCheckpoint();
  repo.edit(PATH, "- No new dependencies.\n", "");
  return repo;
}

test.for([
  [
    "the folder that earlier releases kept in the temporary one",
    (repo) => `${repo.env.TMPDIR}/handoff-pack-${process.getuid?.()}`,
  ],
  ["our folder", stateOf],
  ["the folder of notes", (repo) => `${stateOf(repo)}/notes`],
  ["the folder of compiled code", (repo) => `${stateOf(repo)}/compiled`],
  ["an expired note", (repo) => `${stateOf(repo)}/notes/old`],
])("if %s is a link to the user's files, nothing there is touched", async ([, placeIn]) => {
  const [repo, files] = [await faulty(), createFolder()];
  age(files.root, 100);
  const before = files.snapshot();
  mkdirSync(dirname(placeIn(repo)), { recursive: true });
  symlinkSync(files.root, placeIn(repo));
  lutimesSync(placeIn(repo), 1, 1);
  expect(await answers(repo)).toEqual(ALL);
  expect(files.snapshot()).toEqual(before);
});

test.for([
  ["is empty", (file) => writeFileSync(file, "")],
  ["is some other JSON", (file) => writeFileSync(file, '{"key":1,"note":[]}')],
  ["is a folder", (file) => mkdirSync(file)],
  ["is a pipe", (file) => execFileSync("mkfifo", [file])],
])("if every note %s, the hook still answers, and then remembers again", async ([, damage]) => {
  const repo = await faulty();
  await answers(repo);
  for (const file of inside(`${stateOf(repo)}/notes`)) {
    rmSync(file);
    damage(file);
  }
  expect([await answers(repo), await answers(repo)]).toEqual([ALL, { ...ALL, autosave: false }]);
});

test("the hook needs no temporary folder, and makes anew a folder of its own that has become a file", async () => {
  const repo = await faulty();
  mkdirSync(stateOf(repo), { recursive: true });
  for (const name of ["notes", "compiled"]) writeFileSync(`${stateOf(repo)}/${name}`, "damaged");
  expect(await answers(repo, { env: { TMPDIR: repo.path("src/limit.ts") } })).toEqual(ALL);
});

test.for([
  // A checkpoint that cannot be kept out of git is not asked for.
  ["no byte can be written", () => ({ limit: "ulimit -f 0" }), { ...ALL, autosave: false }],
  ["our folder cannot be made", (repo) => ({ env: { XDG_STATE_HOME: repo.path("src/limit.ts") } })],
  ["there is no home folder", () => ({ env: { HOME: "", XDG_STATE_HOME: "relative" } })],
])("if %s, hooks answer every time", async ([, optionsFor, expected = ALL]) => {
  const repo = await faulty();
  for (let round = 0; round < 2; round++) expect(await answers(repo, optionsFor(repo))).toEqual(expected);
  expect([repo.has(".local"), repo.has("relative")]).toEqual([false, false]);
});

test("an idle start loads none of Node's slow modules", async () => {
  const repo = createFolder();
  repo.write("spy.cjs", 'process.on("exit", () => console.error(process.moduleLoadList.join("\\n")));');
  const env = { NODE_OPTIONS: `--require ${repo.path("spy.cjs")}` };
  const { stderr } = await repo.hook("claude", { hook_event_name: "SessionStart", source: "startup" }, { env });
  expect(stderr.match(/(?<=^NativeModule )(?:os|crypto|child_process|zlib)$/gm)).toEqual(["os"]);
});

test("an install that has moved answers the very events that it answered before", async () => {
  const repo = await faulty();
  const [before, after] = [join(scratchFolder(), "skill"), join(scratchFolder(), "skill")];
  cpSync(join(CLI, "../.."), before, { recursive: true });
  expect(await answers(repo, { cli: `${before}/scripts/handoff.mjs` })).toEqual(ALL);
  renameSync(before, after);
  expect(await answers(repo, { cli: `${after}/scripts/handoff.mjs` })).toEqual({ ...ALL, autosave: false });
});
