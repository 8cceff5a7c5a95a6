import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openLog } from "../../src/run/log.js";
import { maskSecrets } from "../../src/validator/checkpoint/secrets.js";
import { scratchFolder } from "../support/process.js";
import { SECRETS } from "../support/secrets.js";

const TOKEN = `ghp_${"aB3dE5gH7".repeat(4)}`;
const ENV = ['DB_PASSWORD="swordfish"', TOKEN, "PORT=3000", ...SECRETS.map(({ line }) => line)].join("\n");
const jsonLine = (value) => `${JSON.stringify(value)}\n`;

async function logged(...chunks) {
  const file = join(scratchFolder(), "log");
  const log = openLog(file);
  for (const chunk of chunks) log.write(chunk);
  await log.close();
  return readFileSync(file, "utf8");
}

test("a string in a JSON line is masked as the plain text would be, even as JSON inside JSON", async () => {
  const { masked } = await maskSecrets(ENV);
  expect(masked).toMatch(/^DB_PASSWORD="‹secret›"\n‹secret›\nPORT=3000\n/);
  for (const wrap of [(text) => ({ content: [text] }), (text) => ({ output: JSON.stringify({ stdout: text }) })])
    expect(await logged(jsonLine(wrap(ENV)))).toBe(jsonLine(wrap(masked)));
});

test("a value is masked for its key, and wherever it is repeated, and the rest stays as it was", async () => {
  const text = '{"password": "swordfish","api_key":"q7Zx3Kp9","id":12345678901234567890}\nUsing q7Zx3Kp9\n';
  expect(await logged(text)).toBe(text.replace(/swordfish|q7Zx3Kp9/g, "‹secret›"));
});

test.for([
  ["db.password", "Hunter2x"],
  ["api key", "q7Zx3Kp9"],
  ["数据库密码", "Hunter2x"],
  [`${"spring.".repeat(12)}password`, "Hunter2x"],
  ["password", "correct horse battery"],
  ["password", 48151623],
  ["token", 481516234248151],
])("the key %j marks %j as a secret, and the line is still JSON", async ([key, value]) => {
  const record = (secret) => ({ [key]: secret, again: [secret], max_token: 16384000, cost: -1.5e-7 });
  expect(await logged(jsonLine(record(value)))).toBe(jsonLine(record("‹secret›")));
});

test("a JSON line that a kill cut short is masked too", async () => {
  expect(await logged(jsonLine({ output: ENV }).slice(0, 100))).not.toMatch(/swordfish|ghp_/);
});

test("while the program runs, the log holds only whole, masked lines", async () => {
  const file = join(scratchFolder(), "log");
  const log = openLog(file);
  const holds = (text) => vi.waitFor(() => expect(readFileSync(file, "utf8")).toBe(text), 30_000);
  log.write(`PASSWORD=Hunter2x\n${TOKEN.slice(0, 20)}`);
  await holds("PASSWORD=‹secret›\n");
  log.write(`${TOKEN.slice(20)} Hunter2x\n`);
  await holds("PASSWORD=‹secret›\n‹secret› ‹secret›\n");
  await log.close();
});

test("the cut in a long log of JSON lines leaves valid lines, and no part of a secret", async () => {
  const lines = (await logged(jsonLine({ output: `${TOKEN}\n`.repeat(50) }).repeat(400))).trimEnd().split("\n");
  expect([...new Set(lines)].map((line) => JSON.parse(line))).toEqual([
    { output: "‹secret›\n".repeat(50) },
    { notice: expect.stringMatching(/^\d+ characters are left out\.$/) },
  ]);
});

test("the cut in one long line leaves no part of a secret", async () => {
  const text = await logged(`${TOKEN} `.repeat(20_000));
  expect(text.replaceAll("‹secret›", "").replace(/\[\d+ characters are left out\.\]/, "")).toMatch(/^[\s‹secret›]+$/);
});
