#!/usr/bin/env node
import { load } from "./load.js";

const args = process.argv.slice(2);

// A hook runs at every session start and after every tool call, so it goes around the argument parser.
if (args[0] === "hook" && !args.some((arg) => arg.startsWith("-")))
  await load<typeof import("../hook/hook.js")>("./hook.cjs", true).runHook(args[1] ?? "");
else await load<typeof import("./program.js")>("./cli.cjs", false).run();
