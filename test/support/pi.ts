import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject, onTestFinished, test } from "vitest";
import { checkpoint, PATH } from "./checkpoint.js";
import { call } from "./model.js";
import { cleanEnv, PACKAGE, run, scratchFolder } from "./process.js";
import { hasTmux, terminal } from "./terminal.js";

const NODE = inject("nodeForPi");
const PI = join(PACKAGE, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export const piTest = test.skipIf(!NODE);
export const tuiTest = test.skipIf(!NODE || (!hasTmux && process.env.CI !== "true"));

export const write = (sections, path = PATH) => call("write", { path, content: checkpoint(sections) });
export const bash = (command, tokens) => call("bash", { command }, tokens);
export const swap = (args) => call("handoff_continue", args);

/** Real Pi, with a HOME of its own, this package, and two models served by `model`. */
export function createPi(
  repo,
  model,
  { settings = {}, contextWindow = 200_000, extension, home = scratchFolder() } = {},
) {
  const agent = join(home, "agent");
  mkdirSync(join(agent, "extensions"), { recursive: true });
  const models = ["usual", "chosen"].map((id) => ({ id, reasoning: true, contextWindow, maxTokens: 4000 }));
  const scripted = { baseUrl: `${model.url}/v1`, api: "openai-completions", apiKey: "made-up", models };
  const defaults = {
    defaultProvider: "scripted",
    defaultModel: "usual",
    defaultThinkingLevel: "low",
    packages: [PACKAGE],
  };
  writeFileSync(join(agent, "models.json"), JSON.stringify({ providers: { scripted } }));
  writeFileSync(join(agent, "settings.json"), JSON.stringify({ ...defaults, retry: { enabled: false }, ...settings }));
  if (extension) writeFileSync(join(agent, "extensions/other.js"), `export default function (pi) { ${extension} }`);

  const env = {
    ...cleanEnv(home, NODE),
    PI_CODING_AGENT_DIR: agent,
    PI_OFFLINE: "1",
    PI_TELEMETRY: "0",
    PI_SKIP_VERSION_CHECK: "1",
  };
  const filesIn = (folder, suffix) =>
    existsSync(join(agent, folder))
      ? readdirSync(join(agent, folder), { recursive: true })
          .filter((name) => name.endsWith(suffix))
          .sort()
          .map((name) => join(agent, folder, name))
      : [];
  const pi = {
    agent,
    env,
    command: [NODE, PI],
    run: (args, options) => run(NODE, [PI, ...args], { cwd: repo.root, ...options, env: { ...env, ...options?.env } }),
    print: (...args) => pi.run(["-p", ...args]),
    pending: () => filesIn("handoff", ".json"),
    sessionFiles: () => filesIn("sessions", ".jsonl"),
    sessions: () => pi.sessionFiles().map((file) => readFileSync(file, "utf8").trim().split("\n").map(JSON.parse)),
    rpc(...args) {
      const { child, output } = pi.run(["--mode", "rpc", ...args], { input: null });
      onTestFinished(() => child.kill("SIGKILL"));
      return {
        send: (command) => child.stdin.write(`${JSON.stringify(command)}\n`),
        events: (type) =>
          output.stdout
            .split("\n")
            .slice(0, -1)
            .map(JSON.parse)
            .filter((event) => event.type === type),
      };
    },
    async tui(...args) {
      const screen = terminal([NODE, PI, ...args], { cwd: repo.root, env });
      await screen.shows("[Extensions]");
      return screen;
    },
  };
  return pi;
}
