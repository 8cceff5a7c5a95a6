import { join } from "node:path";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";
import type { Host } from "./host.js";
import { opencode } from "./opencode.js";

function skillOnly(name: string): Host {
  return {
    name,
    folder: `.${name}`,
    userFolder: (home) => join(home, `.${name}`),
    stepLeft: `${name} gets the skill and no hooks, and has not been tested. Begin a session by asking it to resume the handoff.`,
  };
}

/** Pi is not here: it installs the package itself. */
export const HOSTS: Host[] = [claude, codex, gemini, opencode, skillOnly("cursor"), skillOnly("copilot")];
