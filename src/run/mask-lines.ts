// Agents print JSON lines, whose escapes hide a secret's quotes and line breaks. So the values are masked, not the JSON.

import { parseRecord } from "../base/records.js";
import { cleanLineEnds } from "../base/text.js";
import { MASK, maskSecrets } from "../validator/checkpoint/secrets.js";

/** A string or a number. If it has a key, the group holds the end of that key. */
const JSON_VALUE = /(?=["\d-])(?<=(?:([^"\\]{1,60})" ?: ?)?)(?:"[^"\\]*(?:\\.[^"\\]*)*"|[\d-][\d.eE+-]*)/g;

/** Masks lines of plain text or JSON as one text, so a secret that one line names is masked in all. JSON stays valid. */
export async function maskLines(lines: string[]): Promise<string[]> {
  const plain: string[] = [];
  const collect = (text: string): string => {
    plain.push(text);
    return text;
  };
  for (const line of lines) mapPlainText(line, collect);
  const masked = (await maskSecrets(["", ...plain].join("\n"))).masked.split("\n");
  let index = 0;
  return lines.map((line) => mapPlainText(line, () => masked[++index] ?? ""));
}

/** Replaces each line of plain text in `line`, however deep inside JSON strings it is. */
function mapPlainText(line: string, replace: (text: string) => string): string {
  if (!/^\s*[[{].*"/s.test(line) || parseRecord(line) === undefined) {
    // JSON that was cut short still has its escapes.
    return line.includes('":"') ? line.replaceAll('\\"', '"').split("\\n").map(replace).join("\\n") : replace(line);
  }
  return line.replace(JSON_VALUE, (json: string, key = "") => {
    const value = json.startsWith('"') ? cleanLineEnds(JSON.parse(json)) : json;
    // A short value is shown with its key, which may be all that marks it as a secret.
    const masked =
      key && /^(?:[^\s"]+|[^\n"]{1,64})$/.test(value)
        ? (/^"[^"]*":"(.*)"$/s.exec(replace(`"${key}":"${value}"`))?.[1] ?? MASK)
        : value
            .split("\n")
            .map((inner) => mapPlainText(inner, replace))
            .join("\n");
    return masked === value ? json : JSON.stringify(masked);
  });
}
