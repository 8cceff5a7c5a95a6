// The plugin for OpenCode 2, which registers its hooks through a context. One process may serve many folders.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SCRIPTS } from "../base/programs.js";
import { type Json, listOf, recordsOf } from "../base/records.js";
import { recordsOfMessage } from "../hosts/opencode/convert.js";
import { opencodeLog } from "../hosts/opencode/host.js";
import { HookCalls } from "./hook-calls.js";
import { appendToLog, logLongWait, startLog } from "./log.js";

const LOADED = Symbol.for("handoff-pack");
(globalThis as Json)[LOADED] ??= new Set();
/** The contexts of all our installs in this process. In each folder, only the install that was loaded last acts. */
const loaded: Set<Json> = (globalThis as Json)[LOADED];

/** The events after which a session's stored messages hold something new. */
const STORED = /^session\.(?:execution\.|tool\.(?:success|failed)|(?:step|shell|compaction)\.ended)/;

export async function setup(context: Json): Promise<(() => Promise<void>) | undefined> {
  const { location, session, tool, shell, skill, model, event } = context;
  // OpenCode 1 calls this too, with a context that has no sessions.
  if (!session?.hook) return undefined;
  loaded.add(context);
  const log = new SessionLogs(session);
  const notices = new Map<string, string>();
  const hooks = new HookCalls(location.directory, (id) => log.open(id), notices.set.bind(notices));
  const afterCompaction = new Map<string, string>();
  const on = (domain: Json, name: string, handle: (event: Json) => unknown): Promise<void> =>
    domain.hook(name, async (event: Json) => {
      const acting = [...loaded].findLast((each) => each.location.directory === location.directory);
      if (acting === context) await handle(event);
    });

  // As a message of its own, the briefing is stored with the session. The user sees its description.
  await on(session, "prompt", async ({ sessionID, messageID, prompt }) => {
    await log.update(sessionID);
    const text = await hooks.onPrompt(sessionID, messageID, prompt.text);
    const description = notices.get(sessionID);
    notices.delete(sessionID);
    if (text || description)
      await session.synthetic({ sessionID, text: text || description, description, resume: false });
  });

  await on(session, "context", async ({ sessionID, agent, model: used, system }) => {
    // After a restart, the service resumes its sessions without a prompt.
    if (!hooks.sessions.has(sessionID)) await hooks.onPrompt(sessionID, "");
    const { data: models } = await model.list();
    const isUsed = ({ id, providerID }: Json): boolean => id === used.id && providerID === used.providerID;
    hooks.onRequest(sessionID, agent, listOf(models).find(isUsed)?.limit);
    // A compacted session may continue without a new message, so the briefing goes in the system prompt.
    const [first] = await log.update(sessionID);
    if (first?.type !== "compaction") return;
    const text = afterCompaction.get(first.id) ?? (await hooks.onStart(sessionID, "compact"));
    afterCompaction.set(first.id, text);
    if (text) system.push({ type: "text", text });
  });

  // `run` does its own waiting. If it had to kill a waiting session, the user's service would later resume that session.
  await on(session, "retry", (retry) => {
    const { sessionID, error, decision } = retry;
    const isLong = decision.retry && logLongWait(sessionID, error.message, error.retryAfterMs ?? decision.delay);
    if (isLong && process.env.HANDOFF_RUN) retry.decision = { retry: false };
  });

  // This tells our commands that their session has a log, so they need not export the session.
  await on(shell, "create.before", ({ env }) => Object.assign(env, { HANDOFF_OPENCODE_LOGGED: "1" }));
  await on(tool, "execute.before", ({ sessionID }) => log.update(sessionID));
  await on(tool, "execute.after", async (call) => {
    if (call.status !== "completed") return;
    const text = await hooks.onToolResult(call.sessionID, call.id, call.tool, call.input);
    const { content = [] } = call.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    if (text) call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });

  // Installed as a package, the plugin brings the skill with it.
  await skill.transform((skills: Json) => skills.get("handoff") ?? skills.add(ourSkill()));

  const stop = new AbortController();
  const following = (async () => {
    for await (const { type, data } of event.subscribe({ signal: stop.signal })) {
      if (type === "session.revert.committed") log.removeFrom(data.sessionID, data.to);
      if (STORED.test(type)) await log.update(data.sessionID);
    }
  })().catch(() => {});
  return async () => {
    loaded.delete(context);
    stop.abort();
    await following;
  };
}

function ourSkill(): object {
  const path = join(SCRIPTS, "../SKILL.md");
  const [, frontMatter = "", content] = readFileSync(path, "utf8").split(/^---\r?\n([\s\S]*?)^---\r?\n/m);
  const description = /^description: (.*)/m.exec(frontMatter)?.[1];
  return { id: "handoff", name: "handoff", description, path, content };
}

/** Keeps the logs in sync with OpenCode's stored messages, by appending the missing records. */
class SessionLogs {
  /** The keys of the records in each open log. */
  private readonly logged = new Map<string, Set<string>>();

  constructor(private readonly api: Json) {}

  /** OpenCode gives only the messages since the last compaction, so a log that version 2 began is kept. */
  async open(sessionID: string): Promise<{ isNew: boolean; parent?: string }> {
    const info = await this.api.get({ sessionID });
    const file = opencodeLog(sessionID);
    const [header] = existsSync(file) ? recordsOf(file) : [];
    if (!header?.info?.location) startLog(sessionID, info);
    this.logged.set(sessionID, new Set(Array.from(recordsOf(file), keyOf)));
    const messages = await this.update(sessionID);
    const isNew = messages.every(({ type }) => !/^(?:user|assistant|compaction)$/.test(type));
    return { isNew, parent: info.parentID };
  }

  /** Resolves to the stored messages. A log that cannot be written must not stop the session. */
  async update(sessionID: string): Promise<Json[]> {
    const keys = this.logged.get(sessionID);
    try {
      const messages: Json[] = keys ? await this.api.context({ sessionID }) : [];
      const fresh = messages.flatMap(recordsOfMessage).filter((record) => !keys?.has(keyOf(record)));
      if (fresh.length > 0) appendToLog(sessionID, fresh);
      for (const record of fresh) keys?.add(keyOf(record));
      return messages;
    } catch {
      return [];
    }
  }

  /** The user has undone the message `first` and all that followed it. Ids sort by time. */
  removeFrom(sessionID: string, first: string): void {
    if (!this.logged.has(sessionID)) return;
    const ids = new Set(Array.from(recordsOf(opencodeLog(sessionID)), ({ message }) => message?.id));
    for (const id of ids) if (id?.startsWith("msg_") && id >= first) appendToLog(sessionID, [{ removed: id }]);
  }
}

function keyOf({ message, part }: Json): string {
  return part ? `${part.id} ${part.state?.status}` : `${message?.id} ${Boolean(message?.finish || message?.error)}`;
}
