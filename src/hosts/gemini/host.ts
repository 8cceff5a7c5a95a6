import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { digest } from "../../base/digest.js";
import { modified, pathsIn } from "../../base/disk.js";
import { isJsonl, parseRecord } from "../../base/records.js";
import { reserve } from "../../base/state.js";
import { commonAction } from "../hooks.js";
import type { Host } from "../host.js";
import { settingIn } from "../settings.js";

/** After compressing a chat, Gemini records its summary as a user message, and then this as the model's answer. */
export const COMPRESSED = "Got it. Thanks for the additional context!";

function geminiFolder(): string {
  return join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini");
}

export function chatsOf(root: string): string[] {
  const registry = join(geminiFolder(), "projects.json");
  const projects = existsSync(registry) ? parseRecord(readFileSync(registry))?.projects : undefined;
  const names = Object.entries(projects ?? {})
    .filter(([folder]) => join(folder, "/").toLowerCase().startsWith(join(root, "/").toLowerCase()))
    .map(([, name]) => String(name));
  // Before there was a registry, a folder was named for a digest of the project's path.
  const isOurs = (name: string): boolean => names.includes(name) || (name.length === 64 && name === digest(root));
  return pathsIn(join(geminiFolder(), "tmp"), isOurs).flatMap((folder) =>
    pathsIn(join(folder, "chats"), (file) => /\.jsonl?$/.test(file)),
  );
}

export function subagentChats(chat: string, id: string | undefined): string[] {
  return id ? pathsIn(join(dirname(chat), basename(id)), isJsonl) : [];
}

export const gemini: Host = {
  name: "gemini",
  folder: ".gemini",
  userFolder: geminiFolder,
  packages: "extensions",
  stored: chatsOf,
  hooks: {
    file: "settings.json",
    events: { SessionStart: undefined, BeforeAgent: undefined, AfterTool: undefined, SessionEnd: undefined },
    timeout: 30_000,
  },
  // A subagent's events look like its parent's. While a subagent works, its chat is the most recently written file.
  eventOf(event) {
    const { transcript_path: file = "", session_id: id } = event;
    // With `-p`, Gemini puts the start hook's answer in front of the user's message.
    const prompt = event.prompt?.replace(/^<hook_context>[\s\S]*<\/hook_context>\s*/, "");
    return { ...event, prompt, agent_id: subagentChats(file, id).find((chat) => modified(chat) > modified(file)) };
  },
  // Gemini drops the output of SessionStart after /clear, and its terminal sends a prompt without waiting for
  // SessionStart. So a session's first prompt gets the briefing, unless the start's hook has finished by then.
  actionFor(event) {
    const { hook_event_name: name, source = "startup", session_id } = event;
    const key = `gemini-${session_id}`;
    if (source === "clear") return undefined;
    if (name === "SessionStart" && source === "startup")
      return { type: "brief", isTooLate: () => reserve(key, "start") === "taken" };
    const isNewSession = /^(?:SessionStart|BeforeAgent)$/.test(name ?? "") && reserve(key) === "first";
    if (name === "BeforeAgent" && isNewSession) return { type: "brief", after: "clearing", mayBePlainStart: true };
    return commonAction(event);
  },
  compactsSilently: true,
  gauge: {
    markers: ['"tokens":{'],
    usageIn: ({ tokens }) => (tokens?.input > 0 ? { tokens: tokens.input } : undefined),
    compacted: JSON.stringify(COMPRESSED),
    failed: '"type":"error"',
    window: 1_048_576,
    compactsAt(window, cwd) {
      const files = [join(cwd, ".gemini"), geminiFolder()].map((folder) => join(folder, "settings.json"));
      return window * (Number(settingIn(files, /"compressionThreshold"\s*:\s*([\d.]+)/)) || 0.5);
    },
  },
};
