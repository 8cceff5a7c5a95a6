import validate from "validator:settings";
import { follow, fromRoot, isOutside, readText } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { parseJsonObject } from "../base/json.js";
import { violationOf } from "../base/schema.js";

/** `given` takes the place of the file's text, for a version from git. */
export function readSettings(root: string, file: string, fallback: string, given?: string): { directory: string } {
  const { text, problem } = given === undefined ? readText(root, file, 64) : { text: given };
  if (text === undefined) throw new Refusal(`${file} ${problem}.`);
  const settings = parseJsonObject(text, file);
  const violation = violationOf(validate, settings);
  if (violation) throw new Refusal(`${file}: ${violation}.`);

  const written = String(settings.directory ?? fallback).replaceAll("\\", "/");
  const directory = fromRoot(root, written);
  if (
    /^(?:[/~]|[a-z]:)|\0/i.test(written) ||
    /^(?:\.git(?:\/|$)|$)/i.test(directory) ||
    isOutside(follow(root, directory))
  ) {
    throw new Refusal(`${file}: "directory" must be a relative path to a folder inside the repository.`);
  }
  return { ...settings, directory };
}
