// How to run each real program against a scripted model, and what its tools are called.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, say } from "../support/model.js";
import { cleanEnv, PACKAGE, run, scratchFolder } from "../support/process.js";

const installed = (path) => join(PACKAGE, ".cache/hosts/node_modules", path);
const PLATFORM = `${process.platform}-${process.arch}`;

const OPENCODE = {
  env: () => ({
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    npm_config_offline: "true",
  }),
  files: (url) => ({
    ".config/opencode/opencode.json": JSON.stringify({
      model: "scripted/usual",
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: "made-up" },
          models: { usual: { limit: { context: 200_000, output: 4000 } } },
        },
      },
    }),
  }),
};

/** The name that handoff-pack knows a program by. Both versions of OpenCode are `opencode`. */
export const agentOf = (name) => name.replace(/\d$/, "");

export const PROGRAMS = {
  claude: {
    command: [installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`)],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "made-up",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
    files: () => ({}),
    ask: (prompt) => ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    askAgain: (prompt) => ["-p", prompt, "--continue"],
    write: (file_path, content) => call("Write", { file_path, content }),
    shell: (command) => call("Bash", { command }),
  },
  codex: {
    command: [process.execPath, installed("@openai/codex/bin/codex.js")],
    env: () => ({ SCRIPTED_KEY: "made-up" }),
    files: (url) => ({
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
model_auto_compact_token_limit = 100000
analytics.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
    }),
    ask: (prompt) => ["exec", "--trust", "--dangerously-bypass-hook-trust", prompt],
    askAgain: (prompt) => ["exec", "--trust", "--dangerously-bypass-hook-trust", "resume", "--last", prompt],
    write: (path, content) =>
      call(
        "apply_patch",
        `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch\n`,
      ),
    shell: (cmd) => call("exec_command", { cmd, login: false }),
  },
  gemini: {
    command: [
      process.execPath,
      installed("@google/gemini-cli/bundle/gemini.js"),
      "--model",
      "gemini-2.5-flash",
      "--yolo",
    ],
    env: (url) => ({ GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    files: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    }),
    ask: (prompt) => ["-p", prompt],
    askAgain: (prompt) => ["--resume", "latest", "-p", prompt],
    write: (file_path, content) => call("write_file", { file_path, content }),
    shell: (command) => call("run_shell_command", { command }),
  },
  opencode: {
    ...OPENCODE,
    command: [installed(`opencode-${PLATFORM}/bin/opencode`)],
    ask: (prompt) => ["run", prompt],
    askAgain: (prompt) => ["run", "--continue", prompt],
    write: (filePath, content) => call("write", { filePath, content }),
    shell: (command) => call("bash", { command, description: "Run" }),
  },
  // Without `--standalone`, it would leave a background service running.
  opencode2: {
    ...OPENCODE,
    command: [installed(`@opencode/cli-${PLATFORM}/bin/opencode`)],
    ask: (prompt) => ["run", "--standalone", prompt],
    askAgain: (prompt) => ["run", "--standalone", "--continue", prompt],
    write: (path, content) => call("write", { path, content }),
    shell: (command) => call("shell", { command }),
  },
  copilot: {
    command: [
      installed(`@github/copilot-${PLATFORM}/copilot`),
      "--allow-all-tools",
      "--allow-all-paths",
      "--no-auto-update",
    ],
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_ALLOW_ALL: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "gpt-4.1",
    }),
    files: () => ({}),
    ask: (prompt) => ["-p", prompt],
    askAgain: (prompt) => ["--continue", "-p", prompt],
    write: (path, file_text) => call("create", { path, file_text }),
    shell: (command) => call("bash", { command, description: "Run" }),
  },
};

/** The call that starts a subagent, and the reply that ends it. */
export const SUBAGENTS = {
  claude: [
    call("Agent", {
      description: "d",
      prompt: "Sub words",
      subagent_type: "general-purpose",
      run_in_background: false,
    }),
    say("Done."),
  ],
  gemini: [
    call("invoke_agent", { agent_name: "generalist", prompt: "Sub words" }),
    call("complete_task", { result: { response: "Done." } }),
  ],
  opencode: [call("task", { description: "d", prompt: "Sub words", subagent_type: "general" }), say("Done.")],
  opencode2: [call("subagent", { description: "d", prompt: "Sub words", agent: "general" }), say("Done.")],
  copilot: [call("task", { description: "d", prompt: "Sub words", agent_type: "task", name: "n" }), say("Done.")],
};

/** Hosts that are given one `home` see each other's sessions. */
export function createHost(name, repo, model, home = scratchFolder()) {
  const program = PROGRAMS[name];
  for (const [path, text] of Object.entries(program.files(model.url))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { ...cleanEnv(home), TMPDIR: scratchFolder(), ...program.env(model.url) };
  const [command, ...first] = program.command;
  if (agentOf(name) === "opencode") env.PATH = `${dirname(command)}:${env.PATH}`;
  const start = (args, cwd = "", input = "") => run(command, [...first, ...args], { cwd: repo.path(cwd), env, input });
  return {
    ...program,
    home,
    env,
    start,
    /** A subcommand, which takes none of a session's flags. */
    manage: (args) => run(command, [...first.filter((arg) => arg.endsWith(".js")), ...args], { cwd: repo.root, env }),
    install: (...flags) => repo.run(["install", agentOf(name), ...flags], { env: { HOME: home } }),
    ask: (prompt, cwd) => start(program.ask(prompt), cwd),
    askAgain: (prompt) => start(program.askAgain(prompt)),
  };
}
