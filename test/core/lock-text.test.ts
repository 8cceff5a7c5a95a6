import { format } from "prettier";
import { expect, test } from "vitest";
import { formatLock } from "../../src/checkpoint/format-lock.js";
import { CONSTRAINT, LOCK, PATH } from "../support/checkpoint.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";

const WORDS = ["a", "滑", "한글", "￥", "हिन्दी", "น้ำที่", "مَرْ", "می\u200Cخ", "😀", "⚠️", "⚠", "👨‍👩‍👧", "🇩🇪", "1️⃣", "→"];

test.for([...WORDS, "한글がé".normalize("NFD")])("a list that holds %s is laid out as Prettier would", async (word) => {
  for (let length = 55; length < 72; length++) {
    const json = `${JSON.stringify({ a: [word + "x".repeat(length)] }, null, 2)}\n`;
    expect(formatLock(json)).toBe(await format(json, { parser: "json" }));
  }
});

test("a constraint whose secret an older release stored in the lock is still kept, and the secret is not shown", async () => {
  const constraints = `- ${CONSTRAINT}\n- Deploy only with \`--token SLOT\`.`;
  const repo = await repositoryWithSavedCheckpoint({ constraints });
  for (const path of [PATH, LOCK]) repo.edit(path, "SLOT", "q7Zx3Kp9Lm2V");
  repo.git("commit", "-qa", "--amend", "--no-edit");
  expect(await repo.rules()).toEqual(["not-saved", "secret"]);

  repo.edit(PATH, "- Deploy only with `--token q7Zx3Kp9Lm2V`.", "");
  const { stdout } = await repo.handoff("save");
  expect(stdout).toContain("paste this line back: - Deploy only with `--token ‹secret›`.");
  await repo.save({ constraints: constraints.replace("SLOT", "‹secret›") });
  expect(repo.read(LOCK)).not.toContain("q7Zx3Kp9Lm2V");
});
