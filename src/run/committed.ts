// Reads the files as they are committed, which may differ from the work tree.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../git/git.js";
import type { Files } from "./violations.js";

/** The blob id of each regular file in HEAD. The work tree's `files` show where the nested repositories are. */
export async function committedFiles(root: string, files: Files): Promise<Files> {
  const folders = new Set(["", ...[...files.keys()].map((path) => path.replace(/[^/]*$/, ""))]);
  const committed: Files = new Map();
  for (const folder of [...folders].filter((each) => existsSync(join(root, each, ".git")))) {
    const listing = await git(join(root, folder), ["ls-tree", "-rz", "HEAD"]).catch(() => "");
    for (const [, blob = "", path] of listing.normalize("NFC").matchAll(/100\d+ blob (\w+)\t([^\0]+)/g))
      committed.set(folder + path, blob);
  }
  return committed;
}
