// Made up, and assembled here so that no scanner takes this file for a leak.
const noise = (length) => "q7Zx3Kp9Lm2Vb8Nc4Rt6Wy1Hd5Fg0JsA".repeat(8).slice(0, length);

/** Each is a line of a checkpoint, and the part of it that no output may hold. */
export const SECRETS = [
  ["Token %", `ghp_${noise(36)}`],
  ["Key id %", `AKIA${noise(16).toUpperCase()}`],
  ["Maps key `%`", `AIza${noise(35)}`],
  ["Model key %", `sk-proj-${noise(40)}`],
  ["Payments %", `sk_live_${noise(24)}`],
  ["Shop %", `shpat_${"0a1b2c3d".repeat(4)}`],
  ["Session %", `eyJ${noise(20)}.eyJ${noise(30)}.${noise(30)}`],
  ["`Authorization: Bearer %`", noise(32)],
  ["`DB_PASSWORD=%`", "correcthorse"],
  ["`PASSWORD=%`", "Hunter2!x"],
  ['`password = "%"`', "tr0ub4dor&3"],
  ['`{"api_key": "%"}`', noise(20)],
  ["`password: %`", "correct-horse-battery"],
  ["`JWT_SECRET=%`", "my_supersecret"],
  ["`mysql -uroot -p%`", "Xk29dkq8Lm"],
  ["`curl -u admin:% localhost`", "Yk39dkq7Lm"],
  ["| password | % |", "Zk49dkq6Lm"],
  ["The admin password is %", "Winter2026"],
  ["数据库密码：%", "Zx9kq2Lm"],
  ["`postgres://app:%@db.internal/app`", "s3cr3tpw"],
  ["`AWS_SECRET_ACCESS_KEY=%`", noise(40)],
  [`\`-----BEGIN RSA ${"PRIVATE"} KEY----- % -----END RSA PRIVATE KEY-----\``, noise(64)],
].map(([line, secret]) => ({ line: line.replace("%", secret), secret }));
