import { unescape as unescapeUrl } from "node:querystring";
import type { Citation, CommitCitation, FileCitation, LinkCitation, UserCitation } from "./model.js";
import type { Mark, Passage } from "./passage.js";
import { runAt } from "./runs.js";

type Description = FileCitation["describedAs"];

const QUOTE =
  /(?:\buser(?: said| wrote| asked| confirmed| approved)?|用[户戶](?:说|确认|要求|同意)?)\s*[:：]\s*(?:"([^"]+)"|“([^”]+)”|「([^」]+)」|'(.+?)'(?!\w))/gi;
const LINK = /\bhttps?:\/\/[^\s`)>，。]+|\b(?:PR|MR|pull request|issue)\s*[#!]\d+/gi;
const HEX = /(?<![\w/.#-])[0-9a-f]{7,40}(?![\w/-]|\.\w)/gi;
const COMMIT_LABEL =
  /(?:\bcommit(?:s| hash| id| sha|ted as|ted in)?|提交(?:为|号)?)[\s:：(（`]*(?:[0-9a-f]{7,40}(?:[\s`,，、和]|and)+)*$/i;
const REMOVED =
  /\b(?:remov|delet|renam|dropped|moved|replac|merged into|no longer|former)|删|移除|移动|移到|重命名|改名|合并|替换/i;
const PLANNED =
  /\b(?:create|to be (?:added|written|created)|will (?:add|write|live|be)|planned|not (?:yet )?(?:exist|written|created)|doesn['’]t exist)\b|待创建|需要?(?:创建|新建)|尚未创建|不存在|计划/i;
const SENTENCE_END = /\.\s+(?=[A-Z])|。/;
const PATH_SUFFIX =
  /(?:[:：]L?(\d+)(?:[-–~]L?(\d+))?(?:[:,，] ?\d[\d-]*)*|#L(\d+)(?:-L?(\d+))?|(?<=\.\w+)(?::{1,2}[a-z_][^/\\]*|#[^/]*))$/i;

export function citationsIn(passages: Passage[]): Citation[] {
  const itemProse = passages.map(({ prose }) => prose).join("\n");
  const lead = passages.length > 1 ? (passages[0]?.prose.slice(0, 300) ?? "") : "";
  return passages.flatMap((passage) => [
    ...passage.code.flatMap<Citation>((span) => runAt(span, passage, itemProse) ?? fileAt(span, passage, lead)),
    ...passage.links.flatMap((link) => linkAt(link, describe(link, passage, lead))),
    ...commitsIn(passage),
    ...quotesIn(passage),
    ...[...passage.text.matchAll(LINK)].map(
      ({ 0: span, index }): LinkCitation => ({ kind: "link", span, at: passage.positionAt(index) }),
    ),
  ]);
}

export function quotesIn({ text, positionAt }: Passage): UserCitation[] {
  return [...text.matchAll(QUOTE)].map((match) => ({
    kind: "user",
    span: match.slice(1).join(""),
    at: positionAt(match.index),
  }));
}

function commitsIn({ text, positionAt }: Passage): CommitCitation[] {
  return [...text.matchAll(HEX)]
    .filter(([span]) => !/^[a-f]+ed$/i.test(span)) // "defaced" is a word
    .map(({ 0: span, index }) => ({
      kind: "commit",
      span: span.toLowerCase(),
      labelled: COMMIT_LABEL.test(text.slice(Math.max(0, index - 200), index)),
      at: positionAt(index),
    }));
}

/** What the span's sentence, or a first line such as "Removed:", says of the file. */
function describe({ start, end }: Mark, { prose }: Passage, lead: string): Description {
  const before = prose
    .slice(Math.max(0, start - 300), start)
    .split(SENTENCE_END)
    .at(-1);
  const words = `${lead} ${before} ${prose.slice(end, end + 300).split(SENTENCE_END)[0]}`;
  return REMOVED.test(words) ? "removed" : PLANNED.test(words) ? "planned" : undefined;
}

function fileAt(span: Mark, passage: Passage, lead: string): FileCitation[] {
  const isLinkText = passage.links.some(({ start, end }) => start <= span.start && span.end <= end);
  return isLinkText || span.value.includes("://") ? [] : fileCitation(span, describe(span, passage, lead), false);
}

function linkAt(link: Mark, describedAs: Description): Citation[] {
  if (/^https?:/i.test(link.value)) return [{ kind: "link", span: link.value, at: link.at }];
  if (/^(?:#|[a-z]{2,}:(?!\d))/i.test(link.value)) return [];
  return fileCitation({ ...link, value: unescapeUrl(link.value) }, describedAs, true);
}

/** Any span may name a file; only the repository can tell. */
function fileCitation({ value, at }: Mark, describedAs: Description, link: boolean): FileCitation[] {
  if (value === "" || value.length > 400) return [];
  const suffix = PATH_SUFFIX.exec(value);
  const from = suffix?.[1] ?? suffix?.[3];
  // In `:3,40-45` the last number is a line; in `:3:14` it is a column.
  const to = /[,，] ?(?:\d+-)?(\d+)$/.exec(value)?.[1] ?? suffix?.[2] ?? suffix?.[4] ?? from;
  const lines = from === undefined ? undefined : { from: Number(from), to: Number(to) };
  const path = value.slice(0, suffix?.index).replaceAll("\\", "/").normalize("NFC");
  return [{ kind: "file", span: value, at, path, lines, link, describedAs }];
}
