import { readFileSync } from "node:fs";

/** The text of each fenced block of that language in a Markdown file. */
export function codeBlocksOf(page, language) {
  const fenced = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, "gm");
  return [...readFileSync(page, "utf8").matchAll(fenced)].map(([, text]) => text);
}
