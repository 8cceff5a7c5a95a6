// One module serves both major versions of OpenCode: version 1 calls `server`, and version 2 calls `setup`.

import { SCRIPTS } from "../base/programs.js";
import { server } from "./version1.js";
import { setup } from "./version2.js";

// Version 2 reports a repeated id as an error, and a project's install may meet the user's.
export default { id: `handoff-pack:${SCRIPTS}`, server, setup };

/** The forwarders that releases up to 0.3 wrote pass on only named exports. */
export const HandoffPack = server;
