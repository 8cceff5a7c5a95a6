// The only reader of the settings `feed` and `recap`, which say how much a session may be told.

import type { Settings } from "./project.js";

export interface Privacy {
  /** What a hook may say about checkpoints. */
  checkpoints: "full" | "pointer" | "off";
  /** What a hook may say about other sessions: their words, only that they exist, or nothing. */
  sessions: "quoted" | "pointer" | "off";
  /** Whether a transcript may be quoted at all, as by `resume`, `recap`, `run` or a note of `save`. */
  mayQuote: boolean;
}

/** `settings` must include the user's own, from `withPersonalSettings`, unless the caller only asks what is off. */
export function privacyOf({ feed, recap }: Pick<Settings, "feed" | "recap">): Privacy {
  const sessions = recap ? feed : "off";
  return { checkpoints: feed, sessions: sessions === "full" ? "quoted" : sessions, mayQuote: recap };
}
