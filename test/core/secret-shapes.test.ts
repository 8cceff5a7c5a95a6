import { expect, test } from "vitest";
import { maskerOf, maskSecrets } from "../../src/validator/checkpoint/secrets.js";

const mask = async (text) => (await maskSecrets(text)).masked;
const HEX = "9f3b7c1d".repeat(4);

test.for([
  ['my password is "%"', "Hunter2!x"],
  ['my password is "%"', "correct horse battery"],
  ["The password for staging is '%'.", "Winter2026"],
  ["the API key is %.", "q7Zx3Kp9Lm2Vb8Nc"],
  ["The token for staging is `%`", HEX],
  ["RAILS_MASTER_KEY=%", HEX],
  ["SECRET_KEY_BASE=%", HEX],
  ["APP_KEY=base64:%", "q7Zx3Kp9Lm2Vb8Nc4Rt6Wy1Hd5Fg0JsA="],
  ["DB_PASSWORD=%", "correct.horse.battery"],
  ["DB_PASSWORD=%", "Summer2026.abc"],
  ["DB_PASSWORD=%", "pa(ss)w0rd"],
  ["DB_PASSWORD=%", "$ecret123"],
  ["DB_PASSWORD=%", "$uper$ecret"],
  ["DB_PASSWORD=%", "(Xk29dkq8"],
  ['password = "%"', "blue(Sky)42"],
  ["password: %", "Xk9.mPq(z"],
  ["The password is %", "blue(Sky)42"],
  ["postgres://app:%@db/app", "blue.sky"],
  ["vercel deploy --token % --prod", "q7Zx3Kp9Lm2V"],
  ["cli --api-key '%'", "q7Zx3Kp9Lm2V"],
  ["cli --client-secret %", "q7Zx3Kp9Lm2V"],
  ["cli --password '%'", "Hunter2!x"],
  ["docker login -u ann -p % registry.example.com", "Hunter2!x"],
  ["docker login -p % -u ann", "Hunter2x"],
  ["sshpass -p '%' ssh db", "Hunter2x"],
  ["CREATE ROLE app WITH LOGIN PASSWORD '%';", "swordfish"],
  ["alter role app password '%';", "Hunter2x"],
  ["CREATE USER app IDENTIFIED BY '%';", "swordfish"],
  ["the password is: %", "Winter2026"],
  ["The password was %.", "blue(Sky)42"],
  ["The password for staging is now '%'", "Winter2026"],
  ["The API key was: %", "q7Zx3Kp9Lm2Vb8Nc"],
  ['my password was "%"', "The cat is out"],
  ['DB_PASSWORD="%"', "My secret pass phrase"],
  ["JWT_SECRET='%'", "keyboard cat"],
  ["password=%", `md5${HEX}`],
  ['cli --password "%" --yes', "open the door"],
  ["sshpass -p '%' ssh db", "blue sky 42"],
  ["CREATE ROLE app PASSWORD '%';", "open the door"],
  ["cli --password \\\n  %", "Hunter2!x"],
  ["cli --token \\\n\t% \\\n  --prod", "q7Zx3Kp9Lm2V"],
  ["DB_PASSWORD=\\\n%", "swordfish"],
  ['api_key = \\\n    "%"', "q7Zx3Kp9Lm2V"],
  ["API_TOKEN=\\\n%", "q7Zx3Kp9Lm2V"],
  ["APP_KEY=\\\n%", HEX],
  ["docker login \\\n  -u ann \\\n  -p %", "Hunter2x"],
  ["curl -s \\\n  -u admin:% \\\n  localhost", "Hunter2x"],
  ["mysql -h db \\\n  -p%", "Hunter2x"],
  ["printf 'keys:\\n%'", `sk-proj-${HEX}`],
  ["printf 'keys:\\t%'", `AKIA${HEX.slice(0, 16).toUpperCase()}`],
  ["MAIL_KEY=%", `key-${HEX}`],
  ["MAIL_KEY=%", `re_${"qZxKpLmV".repeat(3)}7`],
  ["FERNET_KEY=%", "q7Zx3Kp-Lm2Vb8N_4Rt6Wy1-d5Fg0Js="],
])("%s is masked with the value %s", async ([line, secret]) => {
  expect(await mask(line.replace("%", () => secret))).toBe(line.replace("%", "‹secret›"));
});

test.for([
  'The password is "required", and the error says that the password is "incorrect".',
  "The API key is missing. The token is base64url-encoded. The token is ES256-signed. The secret is oauth2-client-prod.",
  "The password is varchar(255). The token is src/auth/token2024.ts.",
  "SORT_KEY=created_at CACHE_KEY=9f3b7c1d9f3b7c1d9f3b7c1d PUBLIC_KEY=9f3b7c1d9f3b7c1d9f3b7c1d RAILS_MASTER_KEY=$KEY",
  "PASSWORD=process.env.DB_PASSWORD PASSWORD=getpass() PASSWORD=os.environ['X'] PASSWORD=secrets/db2.txt",
  "PASSWORD=$DB_PASS2 PASSWORD=$password1 PASSWORD=$(cat file) PASSWORD=(hidden)",
  "password = Column(String(128)), password = hash(pw2), password=Field(min_length=8), password: b64decode(raw)",
  "Pass `--token $TOKEN` or --token <yours>. The --token option and --max-token 16384000 and --secret db-creds-v2.",
  "`docker login -p` is insecure: use docker login --password-stdin && docker run -p 8080:80 app",
  "CREATE ROLE app PASSWORD '<yours>'; ALTER ROLE app PASSWORD '$PGPASSWORD';",
  "ALTER ROLE app PASSWORD ':password'; CREATE USER app IDENTIFIED BY ':new_password';",
  'The password was changed. The password was "too short". The password is: required. The token was: expired.',
  'password: "Enter your password", "password": "must not be empty", password = "Mot de passe", password: "see the vault"',
  'log("password=" + given + " for", input("Password: ") or ask("x y")), token: "end of input"',
  'DB_PASSWORD="$(vault read db)" DB_PASSWORD="<your password here>" JWT_SECRET="your secret here"',
  'The error for a wrong password is "invalid credentials". The API answers `{"password":"invalid format"}`.',
  '{ password: "invalid format" }, password: "min 8 chars", first_pass = "collect all symbols", ON_PASS="echo all good"',
  'AUTH_TOKEN="Bearer $JWT" AUTH_TOKEN="Bearer <token>" API_KEY="paste your key here" DB_PASSWORD="change me"',
  'ERR_INVALID_TOKEN="Invalid or expired token" FORGOT_PASSWORD="Forgot your password?"',
  "FLAG_KEY=enable-e2e-i18n-checkout-flow SONAR_PROJECT_KEY: my-org_k8s-i18n-operator-tools",
  "PARTITION_KEY=550e8400-e29b-41d4-a716-446655440000 S3_KEY=uploads/2024/a1b2/report-final-version",
  "The password was MD5-hashed. The password is now AES-256 encrypted.",
  "S3_KEY=backups/20240101/db-full-dump STORAGE_KEY=shop-i18n-settings-v2-storage SORT_KEY=created_at_2024_01_01_descending",
  "ENV DB_PASSWORD= \\\n  PORT=3000\nmysql -u root -p \\\n  app2\ncli --password \\\n  $DB_PASSWORD",
  'const begin = "-----BEGIN PRIVATE KEY-----";\nconst body = someRatherLongName;\nconst end = "-----END PRIVATE KEY-----";',
])("%j holds no secret", async (text) => {
  expect(await mask(text)).toBe(text);
});

test.for([
  ['The password is "%".', "correct horse battery", "‹secret›"],
  ['password: "%"', "correct horse battery", "‹secret›"],
  ['{"passphrase": "%"}', "Blue sky42 today", "‹secret›"],
  ['password: "%"', "must not be empty", "must not be empty"],
])("in a conversation, %s with the words %s shows %s", async ([line, words, shown]) => {
  expect((await maskerOf(line.replace("%", words)))(words)).toBe(shown);
});

const BODY = ["q7Zx3Kp9", "Lm2Vb8N+", "c4Rt/Wy1"].map((part) => part.repeat(8)).concat("Hd5Fg0Js==");
const KEY = [`-----BEGIN RSA ${"PRIVATE"} KEY-----`, ...BODY, "-----END RSA PRIVATE KEY-----"];
const ENCRYPTED = [KEY[0], "Proc-Type: 4,ENCRYPTED", `DEK-Info: AES-128-CBC,${HEX}`, "", ...KEY.slice(1)];
const LAYOUTS = {
  "as it is": (lines) => lines.join("\n"),
  "in a diff": (lines) => lines.map((line) => `+ ${line}`).join("\n"),
  "in pytest's output": (lines) => lines.map((line) => `E         - ${line}`).join("\n"),
  "behind timestamps": (lines) => lines.map((line) => `2026-03-03T10:00:00Z [web] ${line}`).join("\n"),
  "as joined strings": (lines) => lines.map((line) => `  '${line}\\n' +`).join("\n"),
  "with escaped line breaks": (lines) => lines.join("\\n"),
};
const PARTS = {
  whole: KEY,
  "without its start": [KEY[1].slice(40), ...KEY.slice(2)],
  "without its end": KEY.slice(0, 4),
  "cut off within a line": [...KEY.slice(0, 3), KEY[3].slice(0, 12)],
  "cut off by a mark": [...KEY.slice(0, 3), `${KEY[3].slice(0, 30)}... [truncated]`],
  encrypted: ENCRYPTED,
  "encrypted, and without its end": ENCRYPTED.slice(0, -2),
};

test.for(Object.keys(LAYOUTS).flatMap((layout) => Object.keys(PARTS).map((part) => [part, layout])))(
  "a private key is masked %s, %s",
  async ([part, layout]) => {
    const text = `Failed:\n${LAYOUTS[layout](PARTS[part])}\n1 test failed`;
    for (const masked of [await mask(text), (await maskerOf(text))(text)]) {
      expect(masked).not.toMatch(/q7Zx|Lm2V|c4Rt|Hd5F/);
      expect(masked).toMatch(/^Failed:\n.*\n1 test failed$/s);
    }
  },
);
