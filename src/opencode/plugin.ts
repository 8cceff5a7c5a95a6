// One module serves both major versions of OpenCode: version 1 calls `server`, and version 2 calls `setup`.

import { SCRIPTS } from "../base/programs.js";
import { server } from "./version1.js";
import { setup } from "./version2.js";

// Version 2 reports a repeated id as an error, and both the project's and the user's install may be loaded.
export default { id: `handoff-pack:${SCRIPTS}`, server, setup };

/** Releases up to 0.3 installed a plugin file that re-exports only the named exports of this module. */
export const HandoffPack = server;
