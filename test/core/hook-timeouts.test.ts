// Codex warns at every start if the timeout of a SessionEnd hook is over three seconds.

import { expect, test } from "vitest";
import { addHooks } from "../../src/commands/install/hook-settings.js";
import { codex } from "../../src/hosts/codex/host.js";
import { hookGroups } from "../../src/hosts/hooks.js";

const COMMAND = "node handoff.mjs hook codex";
const install = (text, settings = codex.hooks) => addHooks(text, "hooks.json", settings, COMMAND);

test.each([
  ["a new install", () => JSON.parse(install("")).hooks],
  ["an upgrade", () => JSON.parse(install(install("", { ...codex.hooks, timeoutCaps: undefined }))).hooks],
  ["the plugin", () => hookGroups(codex.hooks, COMMAND)],
])("%s gives only Codex's SessionEnd hook a timeout of three seconds", (_, hooksOf) => {
  expect(hooksOf()).toMatchObject({
    SessionStart: [{ hooks: [{ timeout: 30 }] }],
    SessionEnd: [{ hooks: [{ timeout: 3 }] }],
  });
});
