import type { JSONPath, Node } from "jsonc-parser";
import { Refusal } from "../../base/errors.js";
import { parseJsonObject } from "../../base/json.js";
import type { HookSettings } from "../../hosts/hooks.js";
import { append, nodeAt, remove } from "./splice.js";

const OURS = /handoff\.mjs["']? hook \w+$/;

export function addHooks(original: string, file: string, { events, timeout }: HookSettings, command: string): string {
  assertEditable(original, file, Object.keys(events));
  const present = ourHandlers(original).map(({ path, command }) => `${path[1]} ${command}`);
  const wanted = Object.keys(events).map((event) => `${event} ${command}`);
  if (present.sort().join() === wanted.sort().join()) return original;

  let text = removeHooks(original, file);
  if (!nodeAt(text, [])) text += `${text.trim() && !text.endsWith("\n") ? "\n" : ""}{}\n`;
  for (const [event, matcher] of Object.entries(events)) {
    const group = { matcher, hooks: [{ type: "command", command, timeout }] };
    const [root, hooks, groups] = [[], ["hooks"], ["hooks", event]].map((path) => nodeAt(text, path));
    if (groups) text = append(text, groups, group);
    else if (hooks) text = append(text, hooks, [group], event);
    else text = append(text, root as Node, { [event]: [group] }, "hooks");
  }
  return text;
}

/** Takes out our handlers, and whatever held nothing else. */
export function removeHooks(original: string, file: string): string {
  assertEditable(original, file, []);
  let text = original;
  for (const { path } of ourHandlers(original).reverse()) {
    const isAlone = (depth: number): boolean => nodeAt(text, path.slice(0, depth - 1))?.children?.length === 1;
    // The path is hooks, event, group, "hooks", handler.
    const depth = [5, 3, 2].find((each) => !isAlone(each)) ?? 1;
    text = remove(text, nodeAt(text, path.slice(0, depth)) as Node);
  }
  return text;
}

function ourHandlers(text: string): { path: JSONPath; command: string }[] {
  const childrenAt = (...path: JSONPath): Node[] => nodeAt(text, path)?.children ?? [];
  return childrenAt("hooks").flatMap((property) => {
    const event = String(property.children?.[0]?.value);
    return childrenAt("hooks", event).flatMap((_, group) =>
      childrenAt("hooks", event, group, "hooks").flatMap((_, handler) => {
        const path = ["hooks", event, group, "hooks", handler];
        const command = String(nodeAt(text, [...path, "command"])?.value);
        return OURS.test(command) ? [{ path, command }] : [];
      }),
    );
  });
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
