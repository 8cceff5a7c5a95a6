const headings = (names) => (text) =>
  text.replace(/^(#{2,3}) (.+)$/gm, (line, marks, name) => (names[name] ? `${marks} ${names[name]}` : line));
const none = (word) => (text) => text.replace(/^None$/gm, word);

/** Ways to write the same checkpoint. None may add or remove a finding, alone or together. */
export const SPELLINGS = {
  "Pi's headings": headings({
    Constraints: "Constraints & Preferences",
    Decisions: "Key Decisions",
    Context: "Critical Context",
  }),
  "Chinese headings": headings({
    Goal: "目标",
    Constraints: "约束",
    Progress: "进展",
    Done: "已完成",
    "In Progress": "进行中",
    Blocked: "受阻",
    Decisions: "关键决策",
    "Next Steps": "下一步",
    Context: "上下文",
  }),
  "headings in two languages": headings({ Goal: "目标 Goal", Done: "Done（已完成）" }),
  "heading case": (text) => text.replace(/^#{2,3} .+$/gm, (line) => line.toUpperCase()),
  "a trailing colon": (text) => text.replace(/^## .+$/gm, "$&:").replace(/^### .+$/gm, "$&："),
  "setext headings": (text) => text.replace(/^# (.+)$/m, "$1\n===").replace(/^## (.+)$/gm, "$1\n---"),
  "(none)": none("- (none)"),
  "an open box for None": none("- [ ] None"),
  "N/A": none("N/A"),
  无: none("无。"),
  "[X]": (text) => text.replaceAll("[x]", "[X]"),
  "a tick": (text) => text.replaceAll("[x]", "✅"),
  "no box": (text) => text.replaceAll("[x] ", ""),
  "bulleted steps": (text) => text.replace(/^1\. /gm, "- "),
  "star bullets": (text) => text.replace(/^- /gm, "* "),
  "plus bullets": (text) => text.replace(/^- /gm, "+ "),
  "full-width punctuation": (text) => text.replaceAll(": `", "：`").replace(/(?<=[a-z`])\.$/gm, "。"),
  "a quoted line": (text) => text.replace("\n\n", "\n\n> The documents that this cites are the authority.\n\n"),
  "front matter": (text) => `---\nhandoff: 1\nbranch: 1234e56\nticket: [a, b]\n---\n${text}`,
  "trailing spaces": (text) => text.replace(/(?<=.)$/gm, " "),
  "no-break and ideographic spaces": (text) => text.replace(/^(#+) /gm, "$1\u3000").replace(/^([-*+]) /gm, "$1\u00A0"),
  "colour codes": (text) => text.replace(/^.*Rate-limit.*$/m, "\x1b[32m$&\x1b[0m"),
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "a BOM": (text) => `\uFEFF${text}`,
};
