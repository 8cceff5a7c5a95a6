// How many bytes each kind of output may have. An idle hook loads this file, so it imports nothing.

/** A hook's whole answer. Claude Code and Codex silently cut an answer at 10,000 bytes. */
export const HOOK_BYTES = 9000;
/** The output of `recover`, and a prompt of `run`. */
export const TAKEOVER_BYTES = 24_000;
/** A recap for the session that did the work, which `recap` prints, or for a new checkpoint, which `import` writes. */
export const OWN_RECAP_BYTES = 6000;
