#!/usr/bin/env node
import { runHook } from "../hook/hook.js";

const [command, host = "", ...rest] = process.argv.slice(2);

// A hook runs at every session start and after every tool call, so it goes around the argument parser.
if (command === "hook" && ![host, ...rest].some((arg) => arg.startsWith("-"))) await runHook(host);
else await (await import("./program.js")).run();
