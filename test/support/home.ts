// The library reads agents' stores under HOME, so code that a test calls in its own process gets an empty one too.

import { scratchFolder } from "./process.js";

for (const name of Object.keys(process.env))
  if (/^(?:CLAUDE|CODEX|GEMINI|OPENCODE|COPILOT|PI_|XDG_|HANDOFF_(?!TEST))/.test(name)) delete process.env[name];
process.env.HOME = process.env.USERPROFILE = scratchFolder();
