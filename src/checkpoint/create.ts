import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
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
    "A slug is up to 60 letters, digits and hyphens, and begins with a letter or a digit: rate-limit, for one.",
  );
}

export function datedPath({ settings }: Project, slug: string, attempt: number): string {
  const now = new Date();
  const date = now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate();
  return `${settings.directory}/${date}-${slug}${attempt > 1 ? `-${attempt}` : ""}/${CHECKPOINT_NAME}`;
}

/** False, with nothing changed, if the file exists. A private checkpoint's folder ignores itself. */
export function createCheckpoint(root: string, path: string, text: string, isPrivate = false): boolean {
  assertInside(root, path);
  const file = resolve(root, path);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx", mode: isPrivate ? 0o600 : 0o666 });
    if (isPrivate) {
      chmodSync(dirname(file), 0o700);
      writeFileSync(join(dirname(file), ".gitignore"), "*\n", { mode: 0o600 });
    }
    return true;
  } catch (error) {
    const { syscall } = error as NodeJS.ErrnoException;
    if (codeOf(error) === "EEXIST" && syscall === "open") return false;
    if (syscall === "write") rmSync(file, { force: true });
    throw new Refusal(`Cannot create ${path}: ${causeOf(error)}.`);
  }
}

export function slugFrom(title: string, fallback = "task"): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => !/^(?:handoff|md|\d+)$/.test(word));
  return [...telling.slice(0, 5).join("-")].slice(0, 50).join("").replace(/-$/, "") || fallback;
}
