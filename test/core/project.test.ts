// The skill, the templates and the source's shape.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";

const read = (path) => readFileSync(path, "utf8");
const TEMPLATES = readdirSync("templates");

test("the skill follows the Agent Skills specification, in under 800 words", () => {
  const text = read("skills/handoff/SKILL.md");
  const { name, description, ...optional } = parse(/^---\n(name[\s\S]*?)\n---\n/.exec(text)[1]);
  expect(name).toBe("handoff");
  expect(description).toMatch(/^(?=.*handoff)(?=.*交接).{1,1024}$/);
  expect(Object.keys(optional)).toEqual(["license", "compatibility", "metadata", "allowed-tools"]);
  expect(optional.metadata).toEqual({ package: "handoff-pack" });
  expect(text.split(/\s+/).length).toBeLessThan(800);
});

test.for(TEMPLATES)("%s fails unfilled, passes filled, and the skill's copy is the same", async (name) => {
  const template = read(`templates/${name}`);
  expect(read(`skills/handoff/assets/${name}`)).toBe(template);
  expect(template.match(/^##.*/gm)).toEqual(read("templates/HANDOFF-TEMPLATE.md").match(/^##.*/gm));
  const repo = createRepository();
  repo.write(PATH, template);
  expect(await repo.rules()).toEqual(Array(9).fill("placeholder"));
  repo.write(PATH, template.replace(/\{.*\}/g, "See `src/limit.ts`."));
  expect(await repo.rules()).toEqual([]);
});

const LAYERS =
  "base validator/checkpoint validator/evidence validator/rules shell session git checkpoint hosts task briefing hook"
    .split(" ")
    .concat("commands", "run", "pi", "opencode", "cli");
const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));
const SOURCES = readdirSync("src", { recursive: true })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\/.*\.ts$/.test(file));

/** Relative imports come as paths from src. With `onlyLoaded`, those of types and dynamic ones are left out. */
function importsOf(file, onlyLoaded = false) {
  const pattern = onlyLoaded ? /^(?:import|export) (?!type )[^;"]*from "([^"]+)"/gm : /(?:from |import\()"([^"]+)"/g;
  return [...read(`src/${file}`).matchAll(pattern)].map(([, target]) =>
    target.startsWith(".") ? posix.join(posix.dirname(file), target).replace(/\.js$/, ".ts") : target,
  );
}

function reachedFrom(files, onlyLoaded) {
  const reached = new Set(files);
  for (const file of reached)
    if (SOURCES.includes(file)) for (const target of importsOf(file, onlyLoaded)) reached.add(target);
  return [...reached];
}

test("imports point one way, those of types too, and no entry point but the CLI imports another", () => {
  const isAllowed = (file, target) =>
    layerOf(target) === layerOf(file) ||
    (layerOf(target) < layerOf(file) && (layerOf(target) <= LAYERS.indexOf("hook") || file.startsWith("cli/")));
  const imports = SOURCES.flatMap((file) => importsOf(file).map((target) => [file, target]));
  const own = imports.filter(([, target]) => SOURCES.includes(target));
  expect(own.length).toBeGreaterThan(SOURCES.length);
  expect(SOURCES.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(own.filter(([file, target]) => !isAllowed(file, target))).toEqual([]);
});

const PURE = [
  "validator/",
  "shell/",
  "session/",
  "task/ledger",
  "task/work.ts",
  "task/recent",
  "briefing/plan",
  "briefing/render",
];

test.for(PURE)("nothing that %s loads, however indirectly, does I/O", (start) => {
  const reached = reachedFrom(
    SOURCES.filter((file) => file.startsWith(start)),
    true,
  );
  expect(reached.length).toBeGreaterThan(2);
  expect(reached.filter((target) => /^node:(fs|child_process|os|net|http)/.test(target))).toEqual([]);
});

test("one function reads the privacy settings, and one file scans the transcripts for sessions' summaries", () => {
  const filesWith = (pattern) => SOURCES.filter((file) => pattern.test(read(`src/${file}`)));
  expect(filesWith(/settings\.(?:feed|recap)\b|\{ feed, recap \}: Pick/)).toEqual(["checkpoint/privacy.ts"]);
  expect(filesWith(/= summarise\(/)).toEqual(["task/load.ts"]);
});

test("an idle hook loads no library, no Markdown parser and no transcript reader", () => {
  const loaded = reachedFrom(["cli/handoff.ts"], true);
  expect(loaded).toContain("hosts/gauge.ts");
  expect(loaded.filter((target) => !SOURCES.includes(target) && !target.startsWith("node:"))).toEqual([]);
  expect(loaded.filter((file) => /^hosts\/.*(?:transcripts?|records|calls)\.ts$/.test(file))).toEqual([]);
});

test("the scripts hold each module once, in under 1 MB", () => {
  const scripts = readdirSync("skills/handoff/scripts").map((name) => read(`skills/handoff/scripts/${name}`));
  for (const phrase of ["Verify before relying on a claim", "Done item cites no evidence", "CLAUDE_CONFIG_DIR"])
    expect(scripts.filter((text) => text.includes(phrase))).toHaveLength(1);
  expect(Buffer.byteLength(scripts.join(""))).toBeLessThan(1e6);
});

test("every dependency is used", () => {
  const used = [...reachedFrom(SOURCES), "ajv"];
  expect(
    Object.keys(JSON.parse(read("package.json")).dependencies).filter(
      (name) => !used.some((target) => `${target}/`.startsWith(`${name}/`)),
    ),
  ).toEqual([]);
});
