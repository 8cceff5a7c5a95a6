import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareFolder } from "./state.js";

/**
 * Lets hook processes agree on who acts, through a small file in the temporary folder. `mine` means that `owner` has
 * reserved the key before, or that the folder cannot be used.
 */
export function reserve(key: string, owner = ""): "first" | "mine" | "taken" {
  const folder = join(tmpdir(), `handoff-pack-${process.getuid?.() ?? "hooks"}`);
  const file = join(folder, key.replace(/[^\w-]/g, "_").slice(0, 100));
  try {
    if (!existsSync(file)) prepareFolder(folder);
    writeFileSync(file, owner, { flag: "wx" });
    return "first";
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    return code === "EEXIST" && syscall === "open" && readFileSync(file, "utf8") !== owner ? "taken" : "mine";
  }
}
