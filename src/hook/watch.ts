// Runs after each tool call: reports findings on a checkpoint that was written, and starts an autosave. Most calls need
// neither, so the validator is loaded only when it is needed.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { follow } from "../base/disk.js";
import { readNote, writeNote } from "../base/state.js";
import { hasCheckpointName } from "../checkpoint/catalog.js";
import { END_NOW } from "../session/prompts.js";
import { type ContextUsage, type Pressure, pressuresOn } from "../session/threshold.js";
import { mayEdit } from "../shell/prefilter.js";
import { loadLazyModules, openLeniently } from "./session-start.js";
import type { HookOutput } from "./types.js";

export interface ToolCalls {
  cwd: string;
  /** Identifies the session in the key of its note. */
  session: string;
  transcript?: string;
  written: string[];
  commands: string[];
  /** The event repeats a batch of calls, whose findings have already been reported. */
  isBatch?: boolean;
  /** Absent if the session must never be asked for a checkpoint. */
  usage?: ContextUsage;
  /** Several installs may receive the same event. True if this install should handle it. */
  isMine?(): boolean;
}

/** Stored while a session is over a threshold, so that the model is asked only once. */
interface Crossing {
  pressures: Pressure[];
  /** The paths that the model was asked to write. Empty until the session has changed something. */
  offered: string[];
  isSaved?: boolean;
  /** The user has turned autosave off in git's config, which an idle hook does not read. */
  isOff?: boolean;
}

const NOTHING: HookOutput = { text: "" };
const NO_CROSSING: Crossing = { pressures: [], offered: [] };

export async function watch(calls: ToolCalls): Promise<HookOutput> {
  const { cwd, written, commands, isBatch, usage, isMine = () => true } = calls;
  const key = `crossing-${calls.session}`;
  const crossing = readNote<Crossing>(key);
  const transcript = calls.transcript && existsSync(calls.transcript) ? calls.transcript : undefined;
  const warnings: string[] = [];
  const project = await openLeniently(cwd, warnings);

  const checkpoints = written.filter(hasCheckpointName).map((file) => follow(project.root, resolve(cwd, file)));
  if (checkpoints.length > 0) {
    if (isBatch || !isMine()) return NOTHING;
    const { findingsForModel, promptedFor, saveWritten } = await loadLazyModules();
    const offered = crossing?.offered ?? (writeNote(key, NO_CROSSING) ? [] : promptedFor(project, transcript));
    const asked = checkpoints.find((path) => offered.includes(path));
    if (!asked) return { text: await findingsForModel(project, checkpoints, transcript), warnings };
    const { text, isSaved } = await saveWritten(project, asked, transcript);
    writeNote(key, { ...NO_CROSSING, ...crossing, isSaved });
    return { text, warnings, notice: isSaved ? `Autosaved ${asked}.` : undefined };
  }

  const isAboutHandoff = commands.some((command) => /handoff\.m(?:js|d)/.test(command));
  if (!project.settings.autosave || !transcript || !usage?.tokens || usage.isReadOnly || isAboutHandoff) return NOTHING;
  if (crossing?.isSaved && process.env.HANDOFF_RUN) return { text: END_NOW, ends: true };

  const pressures = pressuresOn(usage, project.settings);
  const isNew = pressures.some((each) => !crossing?.pressures.includes(each));
  const mayHaveEdited = written.length > 0 || commands.some(mayEdit);
  if (isNew || (pressures.length > 0 && crossing?.offered.length === 0 && mayHaveEdited && !crossing.isOff)) {
    if (!isMine()) return NOTHING;
    const { askForCheckpoint, editsOf, promptedFor, withPersonalSettings } = await loadLazyModules();
    const isOff = !(await withPersonalSettings(project)).settings.autosave;
    // Write the note first, so that a failure is not repeated after every call. If the note cannot be stored, the
    // transcript shows whether the model was already asked.
    const wasAsked = !writeNote(key, { pressures, offered: [], isOff }) && promptedFor(project, transcript).length > 0;
    if (isOff || wasAsked) return NOTHING;
    const hasEdited =
      written.length > 0 || commands.some((command) => mayEdit(command) && editsOf(command, cwd).flat().length > 0);
    const { text = "", offered = [] } = (await askForCheckpoint(project, transcript, pressures, hasEdited)) ?? {};
    writeNote(key, { pressures, offered });
    return { text };
  }
  // The context was compacted, or the quota was renewed, so the model may be asked again at the next threshold.
  if (crossing && pressures.length < crossing.pressures.length)
    writeNote(key, pressures.length > 0 ? { ...crossing, pressures } : { pressures, offered: [] });
  return NOTHING;
}
