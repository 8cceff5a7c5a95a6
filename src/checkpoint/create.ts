import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { makeFolder, statOf } from "../base/disk.js";
import { causeOf, codeOf, Refusal } from "../base/errors.js";
import { assertInside } from "../base/write.js";
import { CHECKPOINT_NAME } from "./catalog.js";
import type { Project } from "./project.js";

export function toSlug(name: string): string {
  const slug = name
    .normalize("NFC")
    .trim()
    .toLowerCase()
    .replace(/^\d{8}-(?=.)/, "")
    .replace(/ +/g, "-");
  if (/^[\p{L}\p{N}](?:\.?[\p{L}\p{N}\p{M}_-]){0,59}$/u.test(slug)) return slug;
  throw new Refusal(
    "A slug is up to 60 letters, digits and hyphens, and begins with a letter or a digit, for example rate-limit.",
  );
}

export function datedPath({ settings }: Project, slug: string, attempt: number): string {
  const now = new Date();
  const date = now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate();
  return `${settings.directory}/${date}-${slug}${attempt > 1 ? `-${attempt}` : ""}/${CHECKPOINT_NAME}`;
}

/** A private checkpoint's folder gets a .gitignore that ignores the whole folder. */
export function prepareCheckpointFolder(root: string, path: string, isPrivate: boolean): void {
  const folder = dirname(resolve(root, path));
  try {
    makeFolder(folder);
    if (!isPrivate) return;
    chmodSync(folder, 0o700);
    writeFileSync(join(folder, ".gitignore"), "*\n", { mode: 0o600 });
  } catch (error) {
    throw new Refusal(`Cannot create ${path}: ${causeOf(error)}.`);
  }
}

/** Returns false, and changes nothing, if the file exists. */
export function createCheckpoint(root: string, path: string, text: string, isPrivate = false): boolean {
  assertInside(root, path);
  if (statOf(root, path)) return false;
  prepareCheckpointFolder(root, path, isPrivate);
  const file = resolve(root, path);
  try {
    writeFileSync(file, text, { flag: "wx", mode: isPrivate ? 0o600 : 0o666 });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    if ((error as NodeJS.ErrnoException).syscall === "write") rmSync(file, { force: true });
    throw new Refusal(`Cannot create ${path}: ${causeOf(error)}.`);
  }
}

export function slugFrom(title: string, fallback = "task"): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const keyWords = words.filter((word) => !/^(?:handoff|md|\d+)$/.test(word));
  return [...keyWords.slice(0, 5).join("-")].slice(0, 50).join("").replace(/-$/, "") || fallback;
}
