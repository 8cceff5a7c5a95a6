#!/usr/bin/env node
// A hook runs at every session start and after every write, so it goes around the argument parser.

const [command, host = "", ...rest] = process.argv.slice(2);

if (command === "hook" && !host.startsWith("-") && rest.length === 0) {
  const { runHook } = await import("../hosts/hook.js");
  await runHook(host);
} else {
  const { run } = await import("./program.js");
  await run();
}

export {};
