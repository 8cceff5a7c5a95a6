import { createInterface } from "node:readline/promises";
import { findHosts, install } from "../commands/install/install.js";
import type { Scope } from "../commands/install/plan.js";
import { HOSTS, namesOf } from "../hosts/index.js";

export function describeHosts({ root }: Scope): string[] {
  return [
    `Found here: ${namesOf(findHosts(root)) || "no agent"}.`,
    `Name any of: ${namesOf(HOSTS)}. Nothing was changed.`,
  ];
}

/** `install` with no names. Only a person at a terminal is asked. */
export async function offerInstall(scope: Scope): Promise<string[]> {
  const found = findHosts(scope.root);
  if (found.length === 0 || !process.stdin.isTTY || !process.stdout.isTTY) return describeHosts(scope);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.on("close", () => resolve("n")));
  const where = scope.user ? "for all your projects" : "in this project";
  const question = terminal
    .question(`Found ${namesOf(found)}. Install ${where}? [Y/n, or name some] `)
    .catch(() => "n");
  const answer = (await Promise.race([question, closed])).trim().toLowerCase();
  terminal.close();
  if (/^no?$/.test(answer)) return ["Nothing was changed."];
  return install(/^(?:y|yes|)$/.test(answer) ? found.map(({ name }) => name) : answer.split(/[\s,]+/), scope);
}
