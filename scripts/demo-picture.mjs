// Draws the README's picture from the demo's output. `npm run docs` saves it as assets/demo.svg.

const COLUMNS = 110;
const [CHARACTER_WIDTH, LINE_HEIGHT, MARGIN] = [8.45, 20, 24];
const COLOURS = [
  [/^# /, "#8b949e"],
  [/^[>$] /, "#79c0ff"],
  [/^(?:handoff:|Saved )/, "#7ee787"],
  [/ error \[|^Not saved/, "#ffa198"],
  [/^/, "#e6edf3"],
];

/** The demo is too long for a picture. These are the first and the last line of each part that is shown. */
const EXCERPTS = [
  [/^# You plan/, /^# You plan/],
  [/^# You type/, /^# Its model/],
  [/^Session:/, /^Session:/],
  [/^The conversation/, /^- Model:/],
  [/^# You ask for a handoff/, /^Saved /],
];

export function pictureOf(demoOutput) {
  // A checkpoint's folder is named for the day, and the picture must not change from day to day.
  const lines = excerptsOf(demoOutput.replace(/\d{8}(?=-)/g, "20261229").split("\n"));
  const rows = lines.flatMap((line) => {
    const [, colour] = COLOURS.find(([pattern]) => pattern.test(line));
    return wrap(line).map((text) => ({ text, colour }));
  });
  const width = Math.ceil(COLUMNS * CHARACTER_WIDTH) + 2 * MARGIN;
  const height = rows.length * LINE_HEIGHT + 2 * MARGIN;
  const texts = rows.flatMap(({ text, colour }, index) =>
    text
      ? `<text x="${MARGIN}" y="${MARGIN + 14 + index * LINE_HEIGHT}" fill="${colour}">${escapeXml(text)}</text>`
      : [],
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>Excerpts from the output of npm run demo</title>
<rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
${texts.join("\n")}
</g>
</svg>
`;
}

function excerptsOf(lines) {
  const shown = [];
  let end = 0;
  for (const [first, last] of EXCERPTS) {
    const start = indexFrom(lines, end, first);
    // A blank line goes before a new step of the story. Inside a step, a mark shows that lines are left out.
    if (shown.length > 0) shown.push(lines[start].startsWith("# ") ? "" : "…");
    end = indexFrom(lines, start, last) + 1;
    shown.push(...lines.slice(start, end));
  }
  return shown;
}

function indexFrom(lines, start, pattern) {
  const index = lines.findIndex((line, at) => at >= start && pattern.test(line));
  if (index < 0) throw new Error(`The demo no longer prints a line that matches ${pattern}.`);
  return index;
}

function wrap(line) {
  return line.match(new RegExp(`\\S.{0,${COLUMNS - 1}}(?= |$)`, "g")) ?? [""];
}

function escapeXml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
