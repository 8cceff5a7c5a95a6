// `save --stdin`: the checkpoint's text comes with the command. Nothing is written here.

import { isAscii } from "node:buffer";
import { posix, resolve } from "node:path";
import { decode, follow, modified, statOf } from "../base/disk.js";
import { editedMeanwhile } from "../base/edit.js";
import { Refusal } from "../base/errors.js";
import { assertInside } from "../base/write.js";
import { hasCheckpointName } from "../checkpoint/catalog.js";
import type { Replacement } from "../checkpoint/draft.js";
import { readNamed } from "../checkpoint/named.js";
import type { Project } from "../checkpoint/project.js";
import { pathForSlug } from "../checkpoint/scaffold.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { prefersPrivate } from "../git/git.js";
import { isMarked } from "../validator/checkpoint/fence.js";
import { LIMITS } from "../validator/checkpoint/model.js";
import { hashBody } from "../validator/checkpoint/parse.js";

/** Reads the new text from `stdin`, and finds the checkpoint that it replaces. That checkpoint may not exist yet. */
export async function replacementFor(
  project: Project,
  name: string | undefined,
  stdin: AsyncIterable<Buffer>,
): Promise<Replacement> {
  const { root, settings } = project;
  if (!name) throw new Refusal("With --stdin, name the checkpoint: a path, or a slug such as rate-limit.");
  let input = Buffer.alloc(0);
  for await (const chunk of stdin) {
    input = Buffer.concat([input, chunk]);
    if (input.length > LIMITS.fileKilobytes * 1024)
      throw new Refusal(`Stdin is larger than ${LIMITS.fileKilobytes} KB, so nothing was changed.`);
  }
  const { text: body, problem } = decode(input);
  if (body === undefined) throw new Refusal(`Stdin ${problem}. Nothing was changed.`);
  if (!/##\s/.test(body)) throw new Refusal("Stdin holds no checkpoint, so nothing was changed.");
  // Windows PowerShell pipes text as ASCII. It turns other characters, such as Chinese or the arrow `→`, into `?`.
  if (isAscii(input) && body.includes("\r\n") && /\?{3}|` \? /.test(body))
    throw new Refusal(
      "Stdin has `?` where the pipe seems to have lost characters. Write the file in UTF-8, then save it.",
    );

  const path = await pathFor(project, name.replaceAll("\\", "/"));
  assertInside(root, path);
  const stored = new StoredCheckpoint(root, path, statOf(root, path) ? undefined : "");
  if (stored.text === undefined) throw new Refusal(`${path} ${stored.problem}.`);
  if (stored.text && !hasCheckpointName(path) && !isMarked(stored.text))
    throw new Refusal(`${path} is not a checkpoint, so it is not replaced.`);
  // The sender of the text cannot have seen an edit that was made after this command began.
  const time = modified(resolve(root, path));
  if (time > performance.timeOrigin && time <= Date.now() && hashBody(stored.text) !== hashBody(body))
    throw editedMeanwhile(path);

  const folder = posix.dirname(path);
  const isNewFolder = folder.startsWith(`${settings.directory}/`) && !statOf(root, folder);
  return { stored, body, isPrivate: isNewFolder && (await prefersPrivate(root)) };
}

async function pathFor(project: Project, name: string): Promise<string> {
  const { root, cwd } = project;
  if (!/\/|\.md$/.test(name)) return pathForSlug(project, name);
  if ([cwd, root].some((base) => statOf(base, name))) return readNamed(project, name).path;
  if (!name.endsWith(".md")) throw new Refusal(`${name} does not exist. Give a slug, or a path that ends in .md.`);
  // A refused save prints the path relative to the root, and the model may send that path again from a subfolder.
  return follow(root, resolve(name.startsWith(`${project.settings.directory}/`) ? root : cwd, name));
}
