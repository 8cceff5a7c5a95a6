// What an idle hook can tell about a shell line without loading the parser.

const WRITES_FILE =
  /\b(?:sed|perl) (?:-\w+ )*-\w*i|\b(?:apply_patch|git (?:apply|mv|rm)|write_text|writeFileSync|(?:Set|Add)-Content|Out-File)\b|(?:\b(?:tee(?: -a)?|(?:cp|mv)(?: \S+){1,3}) |(?<![\d&=<-])>) *["']?(?!\/(?:dev|tmp)\/)[\w./-]+\.(?!log\b)[a-z]+\b/;

/** Only a guess from the spelling. `editsOf` in classify.ts gives the real answer. */
export function mayEdit(command: string): boolean {
  return WRITES_FILE.test(command) && !/handoff\.m(?:d|js)/.test(command);
}

/** The files that an `apply_patch` text writes or deletes. */
export function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)].map(([, path = ""]) =>
    path.trim(),
  );
}
