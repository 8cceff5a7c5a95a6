// One checkpoint file. Its text, front matter, body and lock are each read on first use, and only once.

import { type Reading, readText, statOf } from "../base/disk.js";
import { cleanLineEnds } from "../base/text.js";
import { readFrontMatter } from "../validator/checkpoint/front-matter.js";
import { type Checkpoint, type FrontMatter, LIMITS } from "../validator/checkpoint/model.js";
import { parseCheckpoint, refused } from "../validator/checkpoint/parse.js";
import { isSaved, type Lock } from "../validator/evidence/lock.js";
import { findCheckpoints, findUnclosed } from "./catalog.js";
import { type LockReading, readLock } from "./locks.js";
import type { Project } from "./project.js";

export class StoredCheckpoint {
  #reading?: Reading;
  #frontMatter?: FrontMatter;
  #parsed?: Promise<Checkpoint>;
  #lockReading?: LockReading;

  /** `text` takes the place of the file's own, for a draft or for a version from git. */
  constructor(
    readonly root: string,
    readonly path: string,
    text?: string,
  ) {
    if (text !== undefined) this.#reading = { text };
  }

  get exists(): boolean {
    return statOf(this.root, this.path) !== undefined;
  }

  /** Undefined if the file cannot be read. `problem` then says why. */
  get text(): string | undefined {
    return this.read().text;
  }

  get problem(): string | undefined {
    return this.read().problem;
  }

  get frontMatter(): FrontMatter {
    this.#frontMatter ??= readFrontMatter(cleanLineEnds(this.text ?? ""));
    return this.#frontMatter;
  }

  get isActive(): boolean {
    return this.frontMatter.status === "active";
  }

  get lockReading(): LockReading {
    this.#lockReading ??= readLock(this.root, this.path);
    return this.#lockReading;
  }

  get lock(): Lock | undefined {
    return this.lockReading.lock;
  }

  async parse(): Promise<Checkpoint> {
    if (this.text === undefined) return refused(`The file ${this.problem}.`);
    this.#parsed ??= parseCheckpoint(this.text);
    return this.#parsed;
  }

  /** True if the lock was written for the present text. */
  async isSaved(): Promise<boolean> {
    return isSaved(await this.parse(), this.lock);
  }

  /** A copy with another text. It keeps the properties that were added to this object, such as the time of its save. */
  withText(text: string): this {
    return text === this.text ? this : Object.assign(new StoredCheckpoint(this.root, this.path, text), this);
  }

  private read(): Reading {
    this.#reading ??= readText(this.root, this.path, LIMITS.fileKilobytes);
    return this.#reading;
  }
}

export function allCheckpoints(project: Project): StoredCheckpoint[] {
  return findCheckpoints(project).map((path) => new StoredCheckpoint(project.root, path));
}

export function activeCheckpoints(project: Project): StoredCheckpoint[] {
  return findUnclosed(project)
    .map((path) => new StoredCheckpoint(project.root, path))
    .filter(({ isActive }) => isActive);
}
