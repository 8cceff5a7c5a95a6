import picomatch from "picomatch";

/** In a web framework's route, such as `app/[id]/page.tsx`, the brackets are part of the name. */
const ROUTE = /(?:^|\/)\[+\.{0,3}\w\w[\w=-]*\]+(?:[/.]|$)/;

/** Matches each file that a pattern names, and everything below a folder that it names. `*.snap` matches at any depth. */
export function compileGlobs(patterns: string[]): (path: string) => boolean {
  const expressions = patterns.flatMap((pattern) => {
    const rooted = pattern === "." ? "**" : pattern.replace(/^\*[^/]*$/, "**/$&");
    const glob = rooted.replace(/[()|+"]/g, "\\$&").replaceAll("[!", "[^");
    const readings = new Set([glob.replace(/[[\]]/g, "\\$&"), ...(ROUTE.test(pattern) ? [] : [glob])]);
    return [...readings]
      .flatMap((reading) => [reading, `${reading}/**`])
      .map((reading) => picomatch.makeRe(reading, { dot: true, windows: false }));
  });
  return (path) => expressions.some((expression) => expression.test(path));
}
