import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { pathsIn } from "../../base/disk.js";
import { isJsonl, parseString } from "../../base/records.js";
import { foldedPath, type Host, headerNames } from "../host.js";
import { settingIn } from "../settings.js";

function expandHome(path: string | undefined): string | undefined {
  return path?.replace(/^~(?=$|[/\\])/, homedir());
}

export function piFolder(): string {
  return expandHome(process.env.PI_CODING_AGENT_DIR) || join(homedir(), ".pi", "agent");
}

/**
 * Before 1.11, Pi dropped a leading `@` from a tool's path. A session does not record Pi's version, so check the disk.
 */
export function toolPath(cwd: string, path: string): string {
  const isDropped = path.startsWith("@") && !existsSync(resolve(cwd, path)) && existsSync(resolve(cwd, path.slice(1)));
  return isDropped ? path.slice(1) : path;
}

export const pi: Host = {
  name: "pi",
  folder: ".pi",
  userFolder: piFolder,
  hooksFile: {
    file: "extensions/handoff-pack.js",
    text: (_, scripts) =>
      `// Written by \`handoff install\`, which replaces it.\nexport { default } from ${JSON.stringify(`${scripts}/pi-extension.mjs`)};\n`,
  },
  stepLeft: "If Pi also has handoff-pack as a package, Pi runs the package: update or remove it with `pi`.",
  packages: "settings.json",
  stored(root) {
    const prefix = `--${join(root, "/")
      .replace(/^[/\\]/, "")
      .replace(/[/\\:]/g, "-")}`;
    const folders = pathsIn(join(piFolder(), "sessions"), (name) => foldedPath(name).startsWith(foldedPath(prefix)));
    const chosen = expandHome(process.env.PI_CODING_AGENT_SESSION_DIR || sessionDirSetting(root));
    // A custom session folder may hold the sessions of all projects.
    const elsewhere = chosen ? pathsIn(resolve(root, chosen), isJsonl).filter((file) => headerNames(file, root)) : [];
    return [...new Set([...folders.flatMap((folder) => pathsIn(folder, isJsonl)), ...elsewhere])];
  },
};

function sessionDirSetting(root: string): string | undefined {
  const files = [join(root, ".pi"), piFolder()].map((folder) => join(folder, "settings.json"));
  return parseString(settingIn(files, /"sessionDir"\s*:\s*("(?:[^"\\]|\\.)*")/));
}
