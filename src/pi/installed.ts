// The entry point for the extension that `handoff install` sets up. Pi does not start if two tools have the same name,
// so this copy does nothing if any version of our package is installed, or if another install is loaded.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { readSettingsFile } from "../base/disk.js";
import { type Json, parseRecord } from "../base/records.js";
import { piFolder } from "../hosts/pi/host.js";
import handoffPack from "./extension.js";

const CHANNEL = "handoff-pack:installed";

export default function installed(pi: ExtensionAPI): void {
  const other = { isLoaded: [piFolder(), resolve(".pi")].some(listsOurPackage) };
  pi.events.emit(CHANNEL, other);
  if (other.isLoaded) return;
  pi.events.on(CHANNEL, (asked) => Object.assign(asked as object, { isLoaded: true }));
  handoffPack(pi);
}

function listsOurPackage(folder: string): boolean {
  const read = (file: string): Json => parseRecord(readSettingsFile(file).text ?? "");
  return [read(join(folder, "settings.json"))?.packages ?? []].flat().some((entry) => {
    const source = String(entry?.source ?? entry);
    return /^(?:npm|git|https?|ssh):/.test(source)
      ? source.includes("handoff-pack")
      : read(resolve(folder, source.replace(/^~/, homedir()), "package.json"))?.name === "handoff-pack";
  });
}
