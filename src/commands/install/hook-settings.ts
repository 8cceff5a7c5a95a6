import type { JSONPath, Node } from "jsonc-parser";
import { Refusal } from "../../base/errors.js";
import { parseJsonObject } from "../../base/json.js";
import type { HookSettings } from "../../hosts/hooks.js";
import { append, nodeAt, remove } from "./splice.js";

const OURS = /handoff\.mjs["']? hook \w+$/;

export function addHooks(
  original: string,
  file: string,
  { events, timeout: usualTimeout, timeoutCaps = {}, isFlat }: HookSettings,
  command: string,
): string {
  assertEditable(original, file, Object.keys(events));
  const handlers = ourHandlers(original);
  const present = handlers.map(({ path, command }) => `${path[1]} ${command}`);
  const wanted = Object.keys(events).map((event) => `${event} ${command}`);
  const isOverCap = handlers.some(
    ({ path }) => nodeAt(original, [...path, "timeout"])?.value > (timeoutCaps[String(path[1])] ?? Infinity),
  );
  if (present.sort().join() === wanted.sort().join() && !isOverCap) return original;

  let text = removeHooks(original, file);
  if (!nodeAt(text, [])) text += `${text.trim() && !text.endsWith("\n") ? "\n" : ""}{}\n`;
  if (isFlat && !nodeAt(text, ["version"])) text = append(text, nodeAt(text, []) as Node, 1, "version");
  for (const [event, matcher] of Object.entries(events)) {
    const timeout = timeoutCaps[event] ?? usualTimeout;
    const group = isFlat ? { command, matcher, timeout } : { matcher, hooks: [{ type: "command", command, timeout }] };
    const [root, hooks, groups] = [[], ["hooks"], ["hooks", event]].map((path) => nodeAt(text, path));
    if (groups) text = append(text, groups, group);
    else if (hooks) text = append(text, hooks, [group], event);
    else text = append(text, root as Node, { [event]: [group] }, "hooks");
  }
  return text;
}

/** Removes our handlers, and any group or key that contained nothing else. */
export function removeHooks(original: string, file: string): string {
  assertEditable(original, file, []);
  let text = original;
  for (const { path } of ourHandlers(original).reverse()) {
    const isAlone = (depth: number): boolean => nodeAt(text, path.slice(0, depth - 1))?.children?.length === 1;
    // The path is hooks, event, group, "hooks", handler; or, where there are no groups, hooks, event, handler.
    const depth = [path.length, 3, 2].find((each) => !isAlone(each)) ?? 1;
    text = remove(text, nodeAt(text, path.slice(0, depth)) as Node);
  }
  const version = text !== original && nodeAt(text, ["version"]);
  return version && nodeAt(text, [])?.children?.length === 1 ? remove(text, version) : text;
}

function ourHandlers(text: string): { path: JSONPath; command: string }[] {
  const pathsIn = (...path: JSONPath): JSONPath[] =>
    (nodeAt(text, path)?.children ?? []).map((_, index) => [...path, index]);
  return (nodeAt(text, ["hooks"])?.children ?? [])
    .flatMap((property) => pathsIn("hooks", String(property.children?.[0]?.value)))
    .flatMap((group) => [group, ...pathsIn(...group, "hooks")])
    .map((path) => ({ path, command: String(nodeAt(text, [...path, "command"])?.value) }))
    .filter(({ command }) => OURS.test(command));
}

function assertEditable(text: string, file: string, events: string[]): void {
  parseJsonObject(text, file);
  const expected: [JSONPath, string][] = [
    [["hooks"], "object"],
    ...events.map((event): [JSONPath, string] => [["hooks", event], "array"]),
  ];
  for (const [path, type] of expected) {
    if ((nodeAt(text, path)?.type ?? type) !== type)
      throw new Refusal(`${file}: "${path.join(".")}" must be an ${type}.`);
  }
}
