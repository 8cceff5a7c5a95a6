// The READMEs and the manual say what the product does. `npm run docs` runs this file to update the generated parts.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { pictureOf } from "../../scripts/demo-picture.mjs";
import { RULES } from "../../src/validator/rules/index.js";
import { PATH } from "../support/checkpoint.js";
import { codeBlocksOf } from "../support/markdown.js";
import { run } from "../support/process.js";
import { createRepository } from "../support/repository.js";

const read = (path) => readFileSync(path, "utf8");
const PAGES = ["README.md", "README.zh.md", "CONTRIBUTING.md", ...readdirSync("docs").map((name) => `docs/${name}`)];
let demoOutput = "";

beforeAll(async () => {
  const demo = await run(process.execPath, ["scripts/demo.mjs"], {});
  expect(demo, demo.stderr).toMatchObject({ exitCode: 0 });
  demoOutput = demo.stdout;
});

test.for(["README.md", "README.zh.md", "docs/guide.md"])("the demo prints the output that %s shows", (page) => {
  const undated = (text) => text.replace(/\d{8}-/g, "");
  const shown = codeBlocksOf(page, "console").flatMap((text) => text.split(/…?\n/));
  expect(shown).not.toEqual([]);
  expect(shown.filter((line) => !undated(demoOutput).includes(undated(line)))).toEqual([]);
});

test("the README's picture is up to date", () =>
  expect(pictureOf(demoOutput)).toMatchFileSnapshot("../../assets/demo.svg"));

test("the picture is the same on another day, and with other commit ids", () => {
  const later = demoOutput.replace(/\d{8}(?=-)/g, "20990101").replace(/\b[\da-f]{7}\b/g, "abcdef0");
  expect(later).not.toBe(demoOutput);
  expect(pictureOf(later)).toBe(pictureOf(demoOutput));
});

test("the Chinese README has the English README's commands, links and number of sections", () => {
  const outlineOf = (page) => ({
    commands: codeBlocksOf(page, "sh").map((block) => block.replace(/ +#.*/g, "")),
    links: read(page).match(/(?<=\]\()(?!README)[^)]+/g),
    sections: read(page).match(/^## /gm).length,
  });
  expect(outlineOf("README.zh.md")).toEqual(outlineOf("README.md"));
});

test("every example checkpoint in the docs passes", async () => {
  const examples = PAGES.flatMap((page) => codeBlocksOf(page, "md"));
  expect(examples).not.toEqual([]);
  const repo = createRepository({ "src/limit.ts": "line\n".repeat(40) });
  for (const example of examples) {
    repo.write(PATH, example.replaceAll("4f2a9c1", repo.git("rev-parse", "--short", "HEAD")));
    expect(await repo.rules()).toEqual([]);
  }
});

test("the rule reference and the settings schema are up to date", async () => {
  const table = (severity) =>
    RULES.filter((rule) => rule.severity === severity)
      .map(({ id, summary, textOnly }) => `| \`${id}\` | ${summary} | ${textOnly ? "yes" : ""} |\n`)
      .join("");
  const header = "| Rule | It holds when | In the remark plugin |\n|---|---|---|\n";
  const [introduction] = read("docs/rules.md").split("## Errors");
  await expect(
    `${introduction}## Errors\n\n${header}${table("error")}\n## Warnings\n\n${header}${table("warning")}`,
  ).toMatchFileSnapshot("../../docs/rules.md");
  expect(JSON.parse(read("schemas/settings.schema.json")).properties.rules.propertyNames.enum).toEqual(
    RULES.map(({ id }) => id),
  );
});

test("every link in the manual leads to a file, and to a heading in it", () => {
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((name) =>
        name
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
      const target = path ? posix.join(posix.dirname(page), path) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    }),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("every source file that the architecture page names exists", () => {
  const named = read("docs/architecture.md").match(/(?<=`)(?!src\/)[\w/-]+\/(?:[\w-]+\.(?:ts|mjs))?(?=`)/g);
  expect(named).toContain("hook/hook.ts");
  expect(named.filter((path) => !existsSync(`src/${path}`) && !existsSync(path))).toEqual([]);
});
