import validate from "validator:settings";
import { follow, fromRoot, isOutside, readText } from "./disk.js";
import { parseJsonObject } from "./json.js";
import { Refusal } from "./refusal.js";
import { violationOf } from "./schema.js";

export function readSettings(root: string, file: string, defaultDirectory: string): { directory: string } {
  const { text, problem } = readText(root, file, 64);
  if (text === undefined) throw new Refusal(`${file} ${problem}.`);
  const settings = parseJsonObject(text, file);
  const violation = violationOf(validate, settings);
  if (violation) throw new Refusal(`${file}: ${violation}.`);

  const written = String(settings.directory ?? defaultDirectory).replaceAll("\\", "/");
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
