// A token can be recognised by its shape, but a password only by the words around it. This collects the passages with
// such words from the whole session, so that a recap can mask the password wherever it appears.

import type { SessionEvent } from "./events.js";

const LABEL =
  /pass(?:w|ph|\b)|pwd|secret|token|key\b|密码|口令|密钥|令牌|:\/\/[^\s/]*@|mysql|login .*-p|identified |curl .*-u|(?:admin|root|@\S+)\W* \/ /i;
/** Output is mostly code, where such words are common. In output only a setting counts, such as a line of `.env`. */
const SETTING = /^.{0,80}?(?:PASS(?:WORD|WD)?|SECRET|TOKEN|_KEY(?:_BASE)?|[Pp]assword"?)[=:].{4,200}/gm;
const MAX_CHARACTERS = 2_000_000;

export class SecretClues {
  private readonly clues = new Set<string>();
  private characters = 0;
  private lastQuestion = "";

  see(event: SessionEvent): void {
    if (event.type === "note") this.lastQuestion = event.text.slice(-300);
    if (event.type === "user") this.add(`${event.question ?? this.lastQuestion}\n\n${event.text}`);
    else if (event.type === "note" || event.type === "plan") this.add(event.text);
    else if (event.type === "called" && event.run) this.add(event.about);
    else if (event.type === "ran" && /PASS|SECRET|TOKEN|_KEY|assword/.test(event.output))
      for (const [line] of event.output.slice(0, 100_000).matchAll(SETTING)) this.add(line);
  }

  all(): string[] {
    return [...this.clues];
  }

  private add(text: string): void {
    if (this.characters > MAX_CHARACTERS || this.clues.has(text) || !LABEL.test(text)) return;
    // In a long pasted text, the lines with a label are enough. A backslash continues a line.
    const lines = text.split(/(?<!\\)\n/).filter((line) => text.length < 4000 || LABEL.test(line));
    const clue = lines.join("\n").slice(0, 100_000);
    this.clues.add(clue);
    this.characters += clue.length;
  }
}
