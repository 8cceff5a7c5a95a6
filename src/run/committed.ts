// Reads the files as they are committed or staged, which may differ from the work tree.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../git/git.js";
import type { Files } from "./violations.js";

const LISTINGS = { HEAD: ["ls-tree", "-rz", "HEAD"], index: ["ls-files", "-sz"] };

/** The blob id of each regular file. The work tree's `files` show where the nested repositories are. */
export async function filesIn(place: keyof typeof LISTINGS, root: string, files: Files): Promise<Files> {
  const folders = new Set(["", ...[...files.keys()].map((path) => path.replace(/[^/]*$/, ""))]);
  const blobs: Files = new Map();
  for (const folder of [...folders].filter((each) => existsSync(join(root, each, ".git")))) {
    const listing = await git(join(root, folder), LISTINGS[place]).catch(() => "");
    for (const [, blob = "", path] of listing.normalize("NFC").matchAll(/100\d+ (?:blob )?(\w+)(?: 0)?\t([^\0]+)/g))
      blobs.set(folder + path, blob);
  }
  return blobs;
}
