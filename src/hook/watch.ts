// What follows each tool call: findings on a checkpoint that was written, and autosave. Nearly every call has nothing to
// say, so the validator is loaded only once there is work for it.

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
  /** Names the session's note. */
  session: string;
  transcript?: string;
  written: string[];
  commands: string[];
  /** These writes have had their findings. */
  isBatch?: boolean;
  /** Absent when the session is never to be asked. */
  usage?: ContextUsage;
  /** Whether this install, of the several that may have got the event, is the one to act. */
  isMine?(): boolean;
}

/** What is remembered while a session is past a threshold, so that it is asked once. */
interface Crossing {
  pressures: Pressure[];
  /** Where the model was told to write. Empty as long as it has changed nothing. */
  offered: string[];
  isSaved?: boolean;
  /** The person has turned autosave off in git's config, which an idle hook does not read. */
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
    if (!asked)
      return {
        text: await findingsForModel(project, checkpoints, transcript),
        warnings,
      };
    const { text, isSaved } = await saveWritten(project, asked, transcript);
    writeNote(key, { ...NO_CROSSING, ...crossing, isSaved });
    return { text, warnings, notice: isSaved ? `Autosaved ${asked}.` : undefined };
  }

  if (
    !project.settings.autosave ||
    !transcript ||
    !usage?.tokens ||
    usage.isReadOnly ||
    commands.some((command) => /handoff\.m(?:js|d)/.test(command))
  )
    return NOTHING;
  if (crossing?.isSaved && process.env.HANDOFF_RUN) return { text: END_NOW, ends: true };

  const pressures = pressuresOn(usage, project.settings);
  const isNew = pressures.some((each) => !crossing?.pressures.includes(each));
  const mayHaveEdited = written.length > 0 || commands.some(mayEdit);
  if (isNew || (pressures.length > 0 && crossing?.offered.length === 0 && mayHaveEdited && !crossing.isOff)) {
    if (!isMine()) return NOTHING;
    const { askForCheckpoint, editsOf, promptedFor, withPersonalSettings } = await loadLazyModules();
    const isOff = !(await withPersonalSettings(project)).settings.autosave;
    // The note comes first, so that a failure is not repeated after every call. If none sticks, the transcript tells.
    const wasAsked = !writeNote(key, { pressures, offered: [], isOff }) && promptedFor(project, transcript).length > 0;
    if (isOff || wasAsked) return NOTHING;
    const hasEdited =
      written.length > 0 || commands.some((command) => mayEdit(command) && editsOf(command, cwd).flat().length > 0);
    const { text = "", offered = [] } = (await askForCheckpoint(project, transcript, pressures, hasEdited)) ?? {};
    writeNote(key, { pressures, offered });
    return { text };
  }
  // The context has been compacted, or the quota renewed, so the next crossing is a new one.
  if (crossing && pressures.length < crossing.pressures.length)
    writeNote(key, pressures.length > 0 ? { ...crossing, pressures } : { pressures, offered: [] });
  return NOTHING;
}
