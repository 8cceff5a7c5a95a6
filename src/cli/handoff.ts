#!/usr/bin/env node
import { runHook } from "../hook/hook.js";

const args = process.argv.slice(2);

// A hook runs at every session start and after every tool call, so it skips the argument parser, which is slow to load.
if (args[0] === "hook" && !args.some((arg) => arg.startsWith("-"))) await runHook(args[1] ?? "");
else await (await import("./program.js")).run();
