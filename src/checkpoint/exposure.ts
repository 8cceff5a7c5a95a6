// Detects two surprises: git ignores a checkpoint that should be shared, or a documentation site would publish it.

import { posix } from "node:path";
import { listFolder, readText, statOf } from "../base/disk.js";
import { ignoringRules, prefersPrivate } from "../git/git.js";
import { lockPathOf } from "./locks.js";
import type { Project } from "./project.js";

export interface Problem {
  id: string;
  message: string;
  remedy: string;
}

/** Reports a checkpoint or a lock that git ignores although the checkpoint was not made private. */
export async function ignoredByAccident({ root }: Project, checkpoint: string): Promise<Problem | undefined> {
  if (statOf(root, posix.join(posix.dirname(checkpoint), ".gitignore"))) return undefined;
  const [[path, rule] = []] = await ignoringRules(root, [checkpoint, lockPathOf(checkpoint)]);
  if (!rule || (await prefersPrivate(root))) return undefined;
  return {
    id: "ignored",
    message: `Git ignores ${path} (${rule}), so it will reach no teammate and no other machine.`,
    remedy: "Change that rule, or run `git config handoff.private true` if you want private checkpoints.",
  };
}

interface Site {
  name: string;
  config: RegExp;
  /** The folder that the site publishes, relative to the folder of its configuration. */
  source(config: string): string;
  /** Matches the names of the folders that the site does not publish. */
  skips: RegExp;
  setting: string;
}

const settingIn = (key: string, config: string): string | undefined =>
  new RegExp(`\\b${key}["']? *: *["']?([\\w./-]+)`).exec(config)?.[1];

const GENERATORS: Site[] = [
  {
    name: "MkDocs",
    config: /^mkdocs\.ya?ml$/,
    source: (config) => settingIn("docs_dir", config) ?? "docs",
    skips: /^\./,
    setting: "exclude_docs",
  },
  {
    name: "Docusaurus",
    config: /^docusaurus\.config\.\w+$/,
    source: (config) => settingIn("path", /docs["']?: *\{[^}]*/.exec(config)?.[0] ?? "") ?? "docs",
    skips: /^[._]/,
    setting: "the docs plugin's exclude",
  },
  {
    name: "VitePress",
    config: /^\.vitepress$/,
    source: (config) => settingIn("srcDir", config) ?? ".",
    skips: /^\./,
    setting: "srcExclude",
  },
  {
    name: "Jekyll",
    config: /^_config\.ya?ml$/,
    source: (config) => settingIn("source", config) ?? ".",
    skips: /^[._]/,
    setting: "exclude",
  },
];

/** A documentation site whose pages include the checkpoints. Its configuration is only read, never run. */
export function publishedBy({ root, settings: { directory } }: Project): Problem | undefined {
  const above = directory.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
  for (const folder of [...above, "website", "site"]) {
    for (const { name: entry } of listFolder(posix.join(root, folder)) ?? []) {
      const generator = GENERATORS.find(({ config }) => config.test(entry));
      if (!generator) continue;
      const inside =
        listFolder(posix.join(root, folder, entry))?.find(({ name }) => name.startsWith("config."))?.name ?? "";
      const file = posix.join(folder, entry, inside);
      const config = (readText(root, file, 256).text ?? "").replace(/^\s*(?:#|\/\/).*/gm, "");
      const path = posix.relative(posix.join("/", folder, generator.source(config)), `/${directory}`);
      const exclusions = config.match(/(?:exclude|draft_docs)[\s\S]{0,400}/gi)?.join() ?? "";
      if (
        path.startsWith("..") ||
        path.split("/").some((part) => generator.skips.test(part)) ||
        exclusions.includes(posix.basename(directory))
      )
        continue;
      return {
        id: "published",
        message: `${generator.name} would publish the checkpoints in ${directory}. A build on this machine would include the private checkpoints too.`,
        remedy: `Add ${path}/ to ${generator.setting} in ${file}, or set "directory" in .handoff.json.`,
      };
    }
  }
  return undefined;
}

export function describeProblem({ message, remedy }: Problem): string {
  return `${message} ${remedy}`;
}
