// The ways in which agents spell and choose folders, which must not hide a session or misname a file.

import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { codex } from "../../src/hosts/codex/host.js";
import { openSession, storedSessions } from "../../src/hosts/transcripts.js";
import { claudeSession, edit, prompt } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";
import { piSession, touched, writeRecords } from "../support/transcript.js";

let [root, home] = ["", ""];
beforeEach(() => {
  [root, home] = [join(scratchFolder(), "Cafe\u0301"), scratchFolder()];
  mkdirSync(join(root, ".git"), { recursive: true });
  writeFileSync(join(root, ".git/HEAD"), "ref: refs/heads/main\n");
  process.env.HOME = home;
});

const found = () => [...storedSessions(root, 0)].map(({ file }) => file);
const rollout = (cwd) =>
  writeRecords(join(home, ".codex/sessions/2026/01/05/rollout-a.jsonl"), [{ type: "session_meta", payload: { cwd } }]);
const changed = (file) => {
  const { events, inProject } = openSession(root, file);
  return [...events].flatMap(({ type, path }) => (type === "changed" ? inProject(path) : []));
};

test("a Codex session that began through a symlink is found", () => {
  const link = join(scratchFolder(), "link");
  symlinkSync(root, link, "junction");
  const file = rollout(link);
  expect(found()).toEqual([file]);
});

test("a Codex session whose folder differs only in letter case is found", () => {
  const file = rollout(root.replace("Cafe", "cafe"));
  expect(found()).toEqual([file]);
  rollout("c:\\Work\\APP\\src");
  expect(codex.stored("C:\\work\\app", 0)).toEqual([file]);
});

test.runIf(process.platform === "linux")("another folder that differs only in letter case is another project", () => {
  mkdirSync(root.replace("Cafe", "cafe"));
  rollout(root.replace("Cafe", "cafe"));
  expect(found()).toEqual([]);
});

test("a Claude Code session is found, with its edits, when the disk encodes an accent differently", () => {
  const recorded = root.normalize("NFC");
  const file = claudeSession({ root: recorded, env: { HOME: home } }, "s", prompt("Go"), edit(join(recorded, "a.ts")));
  expect(found()).toEqual([file]);
  expect(changed(file)).toEqual(["a.ts"]);
});

test.each([
  ["the user's settings", () => [join(home, ".pi/agent"), "~/chats", join(home, "chats")]],
  ["the project's settings", () => [join(root, ".pi"), "chats", join(root, "chats")]],
])("Pi's sessions of this project are found in the sessionDir of %s", (_, places) => {
  const [settings, sessionDir, folder] = places();
  writeRecords(join(settings, "settings.json"), [{ sessionDir }]);
  const [ours] = [root, "/elsewhere", ".", undefined].map((cwd, index) =>
    writeRecords(join(folder, `${index}.jsonl`), [{ type: "session", cwd }]),
  );
  expect(found()).toEqual([ours]);
});

test("a leading @ stays in a path, unless only the file without it exists, as after an older Pi", () => {
  writeFileSync(join(root, "a.ts"), "");
  const file = piSession({ root }, touched("write", "@types/x.d.ts"), touched("edit", "@a.ts"));
  expect(changed(file)).toEqual(["@types/x.d.ts", "a.ts"]);
});
