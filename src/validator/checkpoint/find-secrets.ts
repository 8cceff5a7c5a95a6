// What looks like a secret. A text may be a whole conversation, so no pattern may scan the same text repeatedly.

import type { Secret } from "./model.js";

const PASSWORD = "(?:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|密码|口令)";
const KEY = "(?:secret|token|(?:api|access|secret|private|signing|encryption|account|master)[_ -]?key|密钥|令牌)";
/** A backslash continues a command on the next line. `GAP` is between two words, and `WRAP` may follow `=`. */
const GAP = "(?:[ \\t]|\\\\\\n)+";
const WRAP = "(?:\\\\\\n[ \\t]*)?";
const IN_COMMAND = "(?:.|(?<=\\\\)\\n)";
const ASSIGNED = `["']? *(?:=|:=?|：) *${WRAP}`;
const QUOTED = `${ASSIGNED}["'“]([^\\s"'“”]{6,})["'”]`;
const PHRASE = `["'“]((?=\\w[^\\s"'“”]{0,63} )[^"'“”\\n]{5,63}[^\\s"'“”])["'”]`;
const VALUE = "[^\\s\"'`，。；、！？）]{4,}";

/** What sets a password apart from the next word of a sentence: a digit, a symbol, or words run together. */
const ODD = "(?=[\\w.$*()-]{0,64}?(?:[\\d@#%^&]|!\\w|-\\w+-))";

/** Sets a key apart from a word such as `oauth2-client`: it has eight letters and digits in a row, with two digits. */
const RANDOM =
  "(?=[\\w+/.-]{0,64}?(?=(?:[a-z]{0,32}\\d){2})[a-z\\d]{8})[\\w+/-]{10,}(?:\\.[\\w-]{8,})*=*(?![\\w/-]|[.(]\\w)";

const WHOSE = "(?: (?:for|of|to|on) [\\w .@`'-]{1,40}?)?[\"'*`]* *";
const IS = " (?:is|was)(?: now)?:?";
const NAMED = `(?:${PASSWORD}|${KEY})(?=[?.:,]| (?:for|of|to|on|so|should|do|does|is)\\b)`;
const ASKS = `\\b(?:what(?:['’]s| is| was) .{0,40}?|wh(?:at|ich) )${NAMED}|(?:密码|口令|密钥)(?:是?多少|是什么|是啥)|什么密码`;
const REQUESTS = `\\b(?:enter|provide|send|give|tell|share|paste|need|have)\\b.{0,40}?${NAMED}|(?:提供|输入|告诉|[发给]我|需要).{0,20}?密[码钥]`;

/** One word on a line of its own, after the line that asks for it. */
function answerTo(question: string, condition: string): RegExp {
  const answer = `(?:it['’]?s |it is |use |[是用] ?)?["'\`]?(${condition}${VALUE})["'\`]?[.。]?`;
  return new RegExp(`(?:${question}).{0,300}\\n\\s*${answer} *$`, "dgim");
}

/** In a checkpoint, a plain word after such a question is more likely a label. */
const PLAIN_ANSWER = answerTo(
  ASKS,
  "(?!(?:continue|proceed|skip|cancel|stop|unknown|dunno|same|empty|default|nothing|nope|okay|sure|wait|thanks|done)\\b)",
);

const PEM = "[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const BASE64 = "[A-Za-z0-9+/=]";
/** A line break inside a key, with whatever a diff, a logger or a string literal puts around it. */
const BREAK = "(?:[^\\w\\n]|\\\\[rn]){0,8}(?:\\n|\\\\n)(?:(?!-----).){0,60}?";
const KEY_LINE = `(?<!\\\\)${BASE64}{40,}`;
const HEADERS = `${BREAK}(?:Proc-Type|Version|Comment): [^]{0,300}?(?=${KEY_LINE})`;
/** What a cut leaves of a line. Unlike a word, it has a capital or a digit inside. */
const CUT_LINE = `${BREAK}(?<![\\w\\\\])(?=${BASE64}{1,38}?[A-Z\\d])${BASE64}{6,39}(?=\\W{0,8}(?:$|\\n|\\\\n|…|\\.{3}|\\[))`;
const AFTER_BEGIN = `(?:${HEADERS})?(?:(?:[\\s>]|\\\\n)*${BASE64}{16,}|${BREAK}${KEY_LINE})+(?:${CUT_LINE})?`;
const BEFORE_END = `(?:${BASE64}{8,}${BREAK})?(?:${KEY_LINE}${BREAK})*${KEY_LINE}(?:${BREAK}${BASE64}+)?`;

/** Each pattern's first group is the secret. It starts a word, or follows an escape such as `\n`. */
const TOKENS: [kind: string, pattern: RegExp][] = [
  ["private key", new RegExp(`(-----BEGIN ${PEM}${AFTER_BEGIN})`, "dg")],
  // The start may be cut off, so this reads backwards from the end.
  ["private key", new RegExp(`-----END (?=${PEM})(?<=(${BEFORE_END})${BREAK}-----END )`, "dg")],
  ["AWS key id", /(?<!(?<!\\)\w)((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg],
  ["Google key", /(?<!(?<!\\)\w)(AIza[\w-]{30,})/dg],
  ["API key", /(?<!(?<!\\)[\w-])(sk-(?=[\w-]*?[a-zA-Z\d]{16})[\w-]{20,}|[sr]k_(?:live|test)_\w{16,})/dg],
  ["token", /(?<!(?<!\\)\w)((?:gh[pousr]|hf|npm)_[A-Za-z\d]{30,}|github_pat_\w{30,})/dg],
  ["token", /(?<!(?<!\\)\w)(glpat-[\w-]{20,}|xox[a-z]-\d[\w-]{15,})/dg],
  ["JWT", /(?<!(?<!\\)[\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/dg],
  ["bearer token", /\b(?:Bearer|Authorization: Basic) +((?=[\w.~+/-]*[\d=])[\w.~+/-]{16,}=*)/dg],
];

const LOGIN_OPTION = `\\b(?:(?:docker|podman|registry|az|oc) login(?:${GAP}(?!\\\\\\n)[^\\s&|;\`]{1,80}(?<!\\\\)){0,8}?|sshpass)${GAP}-p(?:=|${GAP})?`;
const PASSWORD_OPTION = `--password${GAP}|mysql\\w{0,12} ${IN_COMMAND}{0,80}?-p(?![\\s-])|curl ${IN_COMMAND}{0,200}?(?:-u|--user)${GAP}[\\w.@-]+:`;
const PASSWORDS = [
  `${PASSWORD}=${WRAP}(${VALUE})`,
  `${PASSWORD}${QUOTED}`,
  `(?:${PASSWORD}(?:${ASSIGNED}|${WHOSE}${IS} )|${PASSWORD_OPTION}|${LOGIN_OPTION})${PHRASE}`,
  // A login, as in `admin@example.com` / `…`.
  `(?:\\w@[\\w-]+\\.[\\w.]+|\\b(?:admin|root))[\`*]* +[/／] +[\`*]*(${ODD}(?![^\\s@]{0,64}@\\S{1,255}\\.)${VALUE})`,
  `${PASSWORD}(?:["'*\`]* *[=:：|是为]|${WHOSE}${IS} )[ *\`]*(${ODD}${VALUE})`,
  `${PASSWORD}(?:${WHOSE}${IS})? ["'“](${ODD}[^\\s"'“”]{6,})["'”]`,
  `\\b(?:my|our) (?:\\w+ )?${PASSWORD}${IS} ["'“]([^"'“”\\n]{6,64})["'”]`,
  `(?:${PASSWORD_OPTION}|${LOGIN_OPTION})["']?(${ODD}${VALUE})`,
];

const KEYS = [
  `${KEY}${QUOTED}`,
  `${KEY}["'*\`]* *[=:：][ *\`]*${WRAP}((?=[\\w+/-]*\\d)[\\w+/-]{8,}=*|(?<==)[\\w+/-]{16,})(?![\\w/-]|[.(]\\w)`,
  `(?:${KEY}${WHOSE}${IS}|--secret)${GAP}(?! )[ "'“*\`]*(${RANDOM})`,
  `--(?!secret )(?:[a-z]{1,20}-){0,3}${KEY}${GAP}["']?((?=[\\w+/.-]{0,64}\\d)[\\w+/.-]{8,}=*)`,
];

/** Any other variable that ends in `_KEY` holds a secret only if its value is long and random. */
const OTHER_KEY = `(?<!PUBLIC|PUBLISHABLE|SITE|CACHE|IDEMPOTENCY|GPG)_KEY(?:_BASE)?(?:=|: )${WRAP}["']?(?:base64:)?`;
/** Names are joined by `-` and `_` too. So it takes a long run with a digit, or scattered digits and mixed case. */
const LONG_AND_RANDOM =
  "(?=(?:[\\w-]{0,32}[_-])?(?=[A-Za-z+/]{0,64}\\d)[A-Za-z\\d+/]{24,}(?![\\w+/-])|(?=[\\w+/-]{0,64}?[a-z]\\d*[A-Z])(?:[\\w+/-]{0,32}?\\d[A-Za-z]){2})[\\w+/-]{24,}=*";

/** These find a value by the name before it, so they also find references and prose, which `isReferenceOrProse` sets aside. */
const ASSIGNMENTS: [kind: string, pattern: RegExp][] = [
  ["password in a URL", /:\/\/[^\s:/@]*:(?!\d+\/)([^\s/`]+)@[\w[]/dg],
  ...PASSWORDS.map((source): [string, RegExp] => ["password", new RegExp(source, "dgi")]),
  ["password", answerTo(`${ASKS}|${REQUESTS}`, ODD)],
  ["password", /\b(?:PASSWORD|IDENTIFIED (?:WITH \w{1,40} )?BY) '([^\s']{6,}|\w[^\n']{4,62}\w)'/dg],
  ...KEYS.map((source): [string, RegExp] => ["key or token", new RegExp(source, "dgi")]),
  ["key or token", new RegExp(`${KEY.toUpperCase()}=${WRAP}((?=\\S{8})${VALUE})`, "dg")],
  ["key or token", new RegExp(`SECRET(?:_KEY)?=${WRAP}${PHRASE}`, "dg")],
  ["key or token", new RegExp(`${OTHER_KEY}(${LONG_AND_RANDOM})(?![\\w.-]*\\w)`, "dg")],
];

const REFERENCES_AND_PROSE = [
  /^\$(?:[{(]|(?!(?=\w*[a-z])\w*(?:\d\w|\w[$!@#]))[A-Za-z_])/, // $NAME or $name, but not $ecret99
  /^(?:[<{[%‹=]|:[a-z_]+$|\((?:\D*$|.*\))|[~.]{0,2}\/)|^[\w.-]*\/[\w./-]*\.[a-z]{1,4}(?::[\d-]+)?$/i, // <placeholder>, :placeholder, a path
  /^(?:[x*•.…_-]+|[A-Z]+(?:_[A-Z]+)+|\d{1,4}|\d{1,3}(?:[a-z+-]{1,6}|-\d{1,3}))[.,;)]?$/, // masked, a variable's name, a quantity
  /^[a-z_]+[,)]+$|^[\w.]+(?:[([]|\(\)[.,;)]?)$|^(?:n?(?:var)?char|string|column|field)\(/i, // an argument, a call or a type
  /^(?:your|1password|jwt\/|example|redacted|placeholder|changeme|argon2|pbkdf2|bcrypt|sha-?\d|(?:md|aes)-?\d+\b|base64|[hr]s256|utf-?8)/i,
  /^(?:pass(?:word)?|pwd|secret|token|true|false|null|none|string|required|optional|incorrect|invalid)[.,;)]?$|\p{sc=Han}/iu,
];

/** A key or a token is random. A limit, or a few plain words such as the name of a secret, is not; a password may be. */
const NOT_RANDOM = /^(?:[\d_,]{1,11}|(?:\d{1,4}|[a-z]{2,12})(?:-[a-z]{2,12}){1,3}|secret_key)[.,;)]?$/;

const CODE_OR_FILE = /^[a-z_][\w.]*[([]|^[a-z_]+(?:\.[a-z_]+)+[.,;)]?$|^[\w.-]+\.[a-z]{1,4}(?::[\d-]+)?$/i;
/** After a quote, `NAME=`, an option or "is" comes the password itself. After `name = ` or `name: `, code is as likely. */
const BEFORE_LITERAL = /(?:["'“]|[A-Z]=| (?:is|was|now):? |(?:-p|--password) ?|:\/\/\S*:)$/;

/** Several words in quotes are a password if a command, an environment variable or their owner gives them. */
const BEFORE_PHRASE =
  /(?:(?:PASS[A-Z]+|SECRET|_KEY)=|-p|--password|PASSWORD|BY|\b(?:[Mm]y|[Oo]ur) [\w :]+)[\s\\]*["'“]$/;
/** A log shows each value of a JSON line on a line of its own, after its key. */
const BEFORE_LOGGED_VALUE = /(?:^|\n")[^"\n]*":"$/;
/** A form's label or an error message. */
const MESSAGE = /^(?!.*[a-z]\d)(?=.* )(?:[A-Z]|.*\b(?:pass\w*|the|is|be|not?|must|too|see|in|from|at|required)\b)/;

/** A wrong guess refuses a checkpoint, but only hides a few words of a conversation or a log. So those are masked more. */
function isOrdinaryPhrase(value: string, before: string, isConversation: boolean): boolean {
  if (BEFORE_PHRASE.test(before)) return !isConversation && /\b(?:your|change me)\b| [$<]/i.test(value);
  return MESSAGE.test(value) || !(isConversation || BEFORE_LOGGED_VALUE.test(before));
}

/** `before` is the text that leads up to the value. */
function isReferenceOrProse(value: string, kind: string, before: string): boolean {
  if (REFERENCES_AND_PROSE.some((pattern) => pattern.test(value))) return true;
  if (kind === "key or token") return NOT_RANDOM.test(value) || CODE_OR_FILE.test(value);
  // A password may hold `.` or `(` as code does. Code names its source, and rarely begins like `Xk9.`.
  const namesItsSource = /pass|pw|secret|token|key|env|conf/i.test(value) && !/\d/.test(value);
  const isLiteral = (BEFORE_LITERAL.test(before) && !namesItsSource) || /^[A-Z][a-zA-Z]*\d\w*[.(]/.test(value);
  return CODE_OR_FILE.test(value) && !isLiteral;
}

function matches(text: string, patterns: [string, RegExp][]): Secret[] {
  return patterns.flatMap(([kind, pattern]) =>
    Array.from(text.matchAll(pattern), ({ indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      return { kind, start, end };
    }),
  );
}

/** The cells below a table's heading "Password". */
function passwordColumns(text: string): Secret[] {
  const [heading, cell] = [
    new RegExp(`^[\\s*]*(?:\\w+ )?(?:${PASSWORD}|pass|pwd)[\\s*]*$`, "i"),
    new RegExp(`^[\\s\`*]*(${ODD}${VALUE}?)[\\s\`*]*$`, "d"),
  ];
  return [...text.matchAll(/^([^|\n]*\|.*)\n[ \t|:]*-[ \t|:-]*\n((?:[^|\n]*\|.*\n?)+)/dgm)].flatMap((table) => {
    const column = (table[1] ?? "").split("|").findIndex((each) => heading.test(each));
    return [...(column < 0 ? "" : (table[2] ?? "")).matchAll(/.+/g)].flatMap(({ 0: row, index }) => {
      const cells = row.split("|");
      const [start, end = 0] = cell.exec(cells[column]?.slice(0, 200) ?? "")?.indices?.[1] ?? [];
      const offset = cells.slice(0, column).reduce((sum, each) => sum + each.length + 1, index);
      const top = table.indices?.[2]?.[0] ?? 0;
      return start === undefined ? [] : [{ kind: "password", start: top + offset + start, end: top + offset + end }];
    });
  });
}

export async function findSecrets(text: string, { isConversation = false } = {}): Promise<Secret[]> {
  // Every vendor's token has a long run of letters and digits. Most checkpoints have none, and skip the loading.
  const vendors = /[A-Za-z\d]{16}/.test(text) ? await (await import("./secretlint.js")).findVendorTokens(text) : [];
  return [...findByPattern(text, isConversation), ...vendors].sort((a, b) => a.start - b.start);
}

/** Without the vendors' tokens, which need secretlint. */
export function findByPattern(text: string, isConversation = false): Secret[] {
  const answers = isConversation ? matches(text, [["password", PLAIN_ANSWER]]) : [];
  const assigned = [...matches(text, ASSIGNMENTS), ...passwordColumns(text), ...answers].flatMap((secret) => {
    const value = text.slice(secret.start, secret.end);
    // The full stop of "The password is Winter2026." is not typed at the login.
    const bare = value.replace(/(?<=.{4})[.,;:)]{1,3}$/, "");
    const before = text.slice(Math.max(0, secret.start - 40), secret.start);
    if (value.includes(" ") && isOrdinaryPhrase(value, before, isConversation)) return [];
    const isSecret = ![value, bare].some((each) => isReferenceOrProse(each, secret.kind, before));
    return isSecret ? [{ ...secret, end: secret.start + bare.length }] : [];
  });
  return [...matches(text, TOKENS), ...assigned].sort((a, b) => a.start - b.start);
}
