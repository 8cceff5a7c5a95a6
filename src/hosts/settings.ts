// Reads one value from a host's settings. This runs after every tool call, so it loads no JSONC or TOML parser.

import { modified, readSettingsFile } from "../base/disk.js";

/** The first group of `pattern` in the first of `files` that has it. Lines that are comments do not count. */
export function settingIn(files: string[], pattern: RegExp): string | undefined {
  for (const file of files.filter((each) => modified(each))) {
    const { text = "" } = readSettingsFile(file, 256);
    const value = pattern.exec(text.replace(/^[\t ]*(?:\/\/|#).*/gm, ""))?.[1];
    if (value) return value;
  }
  return undefined;
}
