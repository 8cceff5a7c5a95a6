// Sessions made of events in memory, for tests that need no transcript file.

let calls = 0;

export function ran(command, output = "", exit = 0) {
  const id = `${++calls}`;
  return [
    { type: "called", id, tool: "Bash", about: command, run: { command } },
    { type: "ran", id, command, output, exit },
    { type: "answered", id },
  ];
}

export function called(tool, about, answer = {}) {
  const id = `${++calls}`;
  return [
    { type: "called", id, tool, about, run: tool === "Bash" ? { command: about } : undefined },
    { type: "answered", id, ...answer },
  ];
}

export const changed = (path) => ({ type: "changed", path: `/shop/${path}` });

/** A session in the project at `root`. Its events are a second apart. */
export function sessionOf(events, root = "/shop", start = 1000) {
  const prefix = `${root.replaceAll("\\", "/")}/`;
  return {
    folder: root,
    events: events.flat(2).map((event, index) => ({ time: start + index * 1000, ...event })),
    inProject: (path) => (`${path}/`.startsWith(prefix) ? path.slice(prefix.length) : undefined),
  };
}
