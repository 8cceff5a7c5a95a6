import { expect, test } from "vitest";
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
  const outputs = [repo.read(LOCK), await repo.fed(), (await repo.handoff("list")).stdout];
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
