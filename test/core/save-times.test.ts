// What a lock says about the order of saves, where `updated` alone would mislead.

import { expect, test } from "vitest";
import { daysAgo, LOCK, PATH, withFrontMatter } from "../support/checkpoint.js";
import { createRepository, savedRepository } from "../support/repository.js";

const lockOf = (repo, path = PATH) => JSON.parse(repo.read(path.replace(".md", ".lock.json")));

test("saves that change nothing keep the time at which the text last changed", async () => {
  const repo = await savedRepository();
  const times = [lockOf(repo).written];
  for (const goal of ["Limit failed", "Limit failed", "Count failed"]) {
    repo.edit(PATH, "Limit failed", goal);
    await repo.handoff("save");
    times.push(lockOf(repo).written);
  }
  expect(times.map((time) => Math.sign(Date.parse(time) - Date.parse(times[0])))).toEqual([0, 0, 0, 1]);
});

test("a save records that it follows another active checkpoint's, only if the clocks say otherwise", async () => {
  const repo = createRepository();
  const [fast, closed, third] = ["fast", "closed", "third"].map((slug) => `docs/handoff/20260302-${slug}/handoff.md`);
  repo.write(closed, withFrontMatter({ status: "done", updated: daysAgo(-5) }));
  repo.write(fast, withFrontMatter({ updated: daysAgo(1) }));
  await repo.save();
  expect(repo.read(LOCK)).not.toContain("follows");

  const ahead = daysAgo(-0.1);
  repo.write(fast, withFrontMatter({ updated: ahead }));
  await repo.save();
  repo.remove(fast);
  await repo.save({}, third);
  expect([lockOf(repo).follows, lockOf(repo, third).follows]).toEqual([ahead, ahead]);
});
