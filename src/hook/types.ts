/** The moment at which a session is briefed. */
export interface Start {
  /**
   * Absent for a new session. After `resuming`, an old session was reopened. After a `failedTurn`, it goes on past a
   * usage limit or an error.
   */
  after?: "compaction" | "clearing" | "resuming" | "failedTurn";
  /** The session's own transcript. */
  transcript?: string;
  /** The transcripts of the sessions that may be the one that was cleared. */
  cleared?: (string | undefined)[];
  /** The user's message, if it has been typed by now. */
  prompt?: string;
  /** An earlier hook has given the briefing, so only the answer to `prompt` is wanted. */
  isBriefed?: boolean;
  isSubagent?: boolean;
}

export interface HookOutput {
  /** For the model. Empty when there is nothing to say. */
  text: string;
  /** For the user: what is wrong with their settings, and one line about what the model was told. */
  warnings?: string[];
  notice?: string;
  /** Under `run`, the session has saved and is to end. */
  ends?: boolean;
}
