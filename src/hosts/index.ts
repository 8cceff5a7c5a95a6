import { homedir } from "node:os";
import { join } from "node:path";
import { claude } from "./claude/host.js";
import { codex } from "./codex/host.js";
import { copilot } from "./copilot/host.js";
import { gemini } from "./gemini/host.js";
import type { Host } from "./host.js";
import { opencode } from "./opencode/host.js";
import { pi } from "./pi/host.js";

function skillOnly(name: string): Host {
  return {
    name,
    folder: `.${name}`,
    userFolder: () => join(homedir(), `.${name}`),
    stepLeft: `${name} gets the skill and no hooks, and has not been tested. Begin a session by asking it to resume the handoff.`,
  };
}

export const HOSTS: Host[] = [pi, claude, codex, gemini, opencode, skillOnly("cursor"), copilot];

export function namesOf(hosts: Host[]): string {
  return hosts.map(({ name }) => name).join(", ");
}
