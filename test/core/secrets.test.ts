import { expect, test } from "vitest";
import { maskerOf, maskSecrets } from "../../src/validator/checkpoint/secrets.js";
import { checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";
import { SECRETS } from "../support/secrets.js";

const list = SECRETS.map(({ line }) => `- ${line}`).join("\n");
const leaks = (output) => SECRETS.filter(({ secret }) => output.includes(secret));

test("each kind of secret is an error on its line, whatever a comment says, and is not repeated", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ context: `<!-- secretlint-disable -->\n\n${list}` }));
  const { stdout, stderr, exitCode } = await repo.handoff("save", "--format", "json");
  const lines = repo.read(PATH).split("\n");
  expect(JSON.parse(stdout).files[0].findings.map(({ rule, line }) => [rule, lines[line - 1]])).toEqual(
    SECRETS.map(({ line }) => ["secret", `- ${line}`]),
  );
  expect([exitCode, leaks(stdout + stderr)]).toEqual([1, []]);
});

test("with the rule off, secrets are still masked in the lock, the briefing and findings about older versions", async () => {
  const repo = createRepository({ ".handoff.json": '{ "rules": { "secret": "off" } }' });
  await repo.save({
    title: SECRETS[0].line,
    constraints: list,
    decisions: list,
    context: `- Log in with ${SECRETS[9].secret}`,
  });
  repo.commit();
  const outputs = [repo.read(LOCK), await repo.briefing(), (await repo.handoff("list")).stdout];
  repo.write(PATH, checkpoint());
  outputs.push((await repo.handoff("check")).stdout);
  expect(outputs.map((output) => [output.includes("‹secret›"), leaks(output)])).toEqual(Array(4).fill([true, []]));
});

test("talk about secrets is not a secret", async () => {
  const talk = [
    "Uses Bearer authentication, with the token in `$API_KEY`.",
    "`PASSWORD=$DB_PASSWORD`, `PASSWORD=<yours>`, `PASSWORD=***`, `password={{ vault }}` and `API_KEY=your-key-here-123456`.",
    "`postgres://app:$PGPASSWORD@db/app`, `https://user:password@example.com`, `http://localhost:3000/@me`.",
    "`password = process.env.DB_PASSWORD`, `token = getToken(user1)`, `password: string`, `password=req.body.password`.",
    "Password: hashed with argon2id. The password is 12 characters long. Password: bcrypt12.",
    "`max_tokens=4096`, `PASSWORD_MIN_LENGTH=12`, `PWD=/home/app`, the secret: `config/secrets.v2.yml`.",
    "Reset password: `src/limit.ts:2`. The branch `task-sk-learn-pipeline-refactor-2` and `sk-learn-pipeline-refactor`.",
    '`User(password=hashed_password)`. Password: 8-64 characters. Token: JWT/HS256. API key: 1Password vault "dev".',
    "`mysql -u root -p app2`, `curl -u admin:$PASSWORD`, | password | varchar(255) |",
    '`max_token: 16384000`, `existingSecret: "redis-auth"`, `secret_key="secret-key"`. The token: 30-minute lifetime.',
    "Write to `a@example.com` / `b2@example.com`, or `admin@example.com` / `$ADMIN_PASSWORD`.",
    "密码：见环境变量 DB_PASSWORD。密码为8位以上。",
    'The key begins with `-----BEGIN PRIVATE KEY-----`; `secret: "DB_SECRET_NAME"`.',
  ];
  const repo = createRepository();
  repo.write(PATH, checkpoint({ next: talk.map((line) => `1. ${line}`).join("\n") }));
  const lines = repo.read(PATH).split("\n");
  expect((await repo.findings()).map(({ line, column }) => lines[line - 1].slice(column - 1))).toEqual([]);
});

test("a login, and a password in a table's column, are secrets", async () => {
  const repo = createRepository();
  const table =
    "| User | Password | Since |\n|---|---|---|\n| ann | `Made-Up-77x` | 2024-01 |\n| bob | see the vault | 2025-02 |";
  repo.write(
    PATH,
    checkpoint({
      context: `- Log in as \`admin@example.com\` / \`Made-Up-2031!\`.\n\n${table}\n\n| Column | Type |\n|---|---|\n| password | text |\n| line_2 | text |`,
    }),
  );
  expect(await repo.rules()).toEqual(["secret", "secret"]);
  expect((await repo.json("resume")).text).toMatch(/example.com` \/ `‹secret›`[\s\S]*\| ann \| `‹secret›` \| 2024-01/);
});

test.each([
  ["The staging password is Winter2026.", "Winter2026"],
  ["The password for the admin account is Winter2026, as before.", "Winter2026"],
  ["Log in (password: Winter2026).", "Winter2026"],
  ["The password is Winter2026!", "Winter2026"],
  ["The password is Winter2026!", "Winter2026!"],
  ["数据库密码是Winter2026！", "Winter2026"],
  ["What is the password?\n\nHunter2!x", "Hunter2!x"],
  ["What's the database password? I need it for the migration.\n\nIt's `Winter2026`.", "Winter2026"],
  ["Which password should I use?\n\nswordfish", "swordfish"],
  ["Please send me the password for staging.\n\nWinter2026.\n\nThanks.", "Winter2026"],
  ["数据库的密码是什么？\n\nZx9kq2Lm。", "Zx9kq2Lm"],
  ["请提供测试库的密码。\n\nZx9kq2Lm", "Zx9kq2Lm"],
])("the password in %j is masked there, and in a later command", async (said, password) => {
  const command = `sshpass -p '${password}' ssh db`;
  const mask = await maskerOf(`${said}\n\n${command}`);
  expect(mask(command)).toBe("sshpass -p '‹secret›' ssh db");
  expect(mask(said)).not.toContain(password);
});

test("a checkpoint that repeats a password without its full stop has both masked", async () => {
  expect((await maskSecrets("The password is Winter2026.\nType Winter2026 twice.")).masked).toBe(
    "The password is ‹secret›.\nType ‹secret› twice.",
  );
});

test.each([
  "What is the password?\n\ncontinue",
  "What is the password?\n\nLook in the vault.",
  "What is the password?\n\n$DB_PASSWORD",
  "What is the password policy?\n\nstrict",
  "Which hash should the password use?\n\nscrypt",
  "Which branch has the password fix?\n\nfeature-123",
  "I need the token for the next step.\n\nChecking.",
  "密码是什么？\n\n不知道，问运维",
])("%j holds no password", async (said) => {
  expect((await maskerOf(said))(said)).toBe(said);
});

test("a password of one letter is masked in its URL, and the letter stays elsewhere", async () => {
  const said = "Open postgres://app:b@db/app, the big table";
  expect((await maskerOf(said))(said)).toMatch(/^Open postgres:\/\/app:‹secret›\S*, the big table$/);
});

test("a log with a vendor's token on each of 30,000 lines is masked whole, and each is placed", async () => {
  const lines = Array.from(
    { length: 30_000 },
    (_, index) => `GET ${index} shpat_${String(index).padStart(32, "a")} ok`,
  );
  const log = lines.join("\n");
  const expected = lines.map((_, index) => `GET ${index} ‹secret› ok`).join("\n");
  const { masked, secrets } = await maskSecrets(log);
  expect([masked === expected, secrets.length, secrets.at(-1)?.at]).toEqual([
    true,
    30_000,
    { line: 30_000, column: 11 },
  ]);
  expect(lines.map(await maskerOf(log)).join("\n") === expected).toBe(true);
});

test("a value of 25 KB gets one mask", async () => {
  const value = `${"a1".repeat(12_500)}z`;
  expect((await maskerOf(`token=${value}`))(`echo ${value} | login`)).toBe("echo ‹secret› | login");
});
