import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { acquireLock } from "../../src/base/file-lock.js";
import { scratchFolder } from "../support/process.js";

const DEAD_PID = 2 ** 30;

function leaveClaim(file, pid, ageSeconds) {
  const claim = `${file}.lock-${pid}-abcdef`;
  const time = Date.now() / 1000 - ageSeconds;
  mkdirSync(claim);
  utimesSync(claim, time, time);
}

test("callers hold the lock one at a time, and leave nothing behind", async () => {
  const folder = join(scratchFolder(), "not-there-yet");
  const events = [];
  const work = async () => {
    const release = await acquireLock(join(folder, "settings.json"));
    events.push("enter");
    await setTimeout(20);
    events.push("leave");
    release();
  };
  await Promise.all([work(), work(), work()]);
  expect(events).toEqual(["enter", "leave", "enter", "leave", "enter", "leave"]);
  expect(readdirSync(folder)).toEqual([]);
});

test.for([
  ["a killed process", DEAD_PID, 3],
  ["a process whose id was reused", process.pid, 61],
  ["a clock that was set back", process.pid, -3600],
])("a lock that was left by %s is taken over", async ([, pid, ageSeconds]) => {
  const folder = scratchFolder();
  leaveClaim(join(folder, "file"), pid, ageSeconds);
  (await acquireLock(join(folder, "file")))();
  expect(readdirSync(folder)).toEqual([]);
});

test("another file's lock, and a user's file with a similar name, are left alone", async () => {
  const folder = scratchFolder();
  leaveClaim(join(folder, "other"), process.pid, 0);
  writeFileSync(join(folder, "file.lock-notes"), "");
  (await acquireLock(join(folder, "file")))();
  expect(readdirSync(folder)).toEqual(["file.lock-notes", `other.lock-${process.pid}-abcdef`]);
});
