// Guesses from the spelling of a shell line. They are made for every command of a session, so nothing is parsed.

const MAY_CHECK =
  /test|spec\b|lint|check|build|compile|verify|\b(?:tsc|jest|mocha|biome|mypy|ruff|clippy|vet|make|mvnw?|gradlew?|ci)\b/;
const WRITES_FILE =
  /\b(?:sed|perl) -\w*i|\b(?:apply_patch|git (?:apply|mv|rm)|write_text|writeFileSync|Set-Content)\b|(?:\btee(?: -a)?|(?<![\d&=<-])>) *["']?(?!\/(?:dev|tmp)\/)[\w./-]+\.(?!log\b)[a-z]+\b/;

/** No transcript says what a command wrote. */
export function mayEdit(command: string): boolean {
  return WRITES_FILE.test(command) && !/handoff\.m(?:d|js)/.test(command);
}

export function mayCheck(command: string): boolean {
  return MAY_CHECK.test(command) && !/^(?:cat|sed|rg|grep|ls|nl|find|head|git) [^&;\n]*$/.test(command);
}

/** The files that an `apply_patch` text writes or deletes. */
export function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)].map(([, path = ""]) =>
    path.trim(),
  );
}
