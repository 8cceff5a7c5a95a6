// The skill, the templates, the docs and the source's shape.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { RULES } from "../../src/rules/index.js";
import { PATH } from "../support/checkpoint.js";
import { run } from "../support/process.js";
import { createRepository } from "../support/repository.js";

const read = (path) => readFileSync(path, "utf8");
const TEMPLATES = readdirSync("templates");
const PAGES = ["README.md", "README.zh.md", ...readdirSync("docs").map((name) => `docs/${name}`)];

test("the skill follows the Agent Skills specification, in under 700 words", () => {
  const text = read("skills/handoff/SKILL.md");
  const { name, description, ...optional } = parse(/^---\n(name[\s\S]*?)\n---\n/.exec(text)[1]);
  expect(name).toBe("handoff");
  expect(description).toMatch(/^(?=.*handoff)(?=.*交接).{1,1024}$/);
  expect(Object.keys(optional)).toEqual(["license", "compatibility", "metadata", "allowed-tools"]);
  expect(optional.metadata).toEqual({ package: "handoff-pack" });
  expect(text.split(/\s+/).length).toBeLessThan(700);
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

test("every example checkpoint in the docs passes", async () => {
  const examples = PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```md\n([\s\S]*?)^```$/gm)].map(([, text]) => text),
  );
  expect(examples).not.toEqual([]);
  const repo = createRepository({ "src/limit.ts": "line\n".repeat(40) });
  for (const example of examples) {
    repo.write(PATH, example.replaceAll("4f2a9c1", repo.git("rev-parse", "--short", "HEAD")));
    expect(await repo.rules()).toEqual([]);
  }
});

test.for(["README.md", "README.zh.md", "docs/day.md"])("the demo prints the output that %s shows", async (page) => {
  const { stdout, exitCode } = await run(process.execPath, ["scripts/demo.mjs"], {});
  const undated = (text) => text.replace(/\d{8}-/g, "");
  const shown = [...read(page).matchAll(/^```console\n([\s\S]*?)^```$/gm)].flatMap(([, text]) => text.split(/…?\n/));
  expect(shown).not.toEqual([]);
  expect([exitCode, shown.filter((line) => !undated(stdout).includes(undated(line)))]).toEqual([0, []]);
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

test("imports point one way, the pure layers do no I/O, and every dependency is used", () => {
  const LAYERS = "base checkpoint session evidence rules briefing git project hosts commands hook cli pi opencode";
  const rank = (folder) => LAYERS.split(" ").indexOf(folder);
  const imports = readdirSync("src", { recursive: true })
    .filter((file) => /\/.*\.ts$/.test(file))
    .flatMap((file) =>
      [...read(`src/${file}`).matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, target]) => ({
        file,
        from: file.split("/")[0],
        target,
      })),
    );
  const backwards = imports.filter(({ file, from, target }) => {
    const [to] = posix.join(posix.dirname(file), target).split("/");
    return target.startsWith(".") && to !== from && rank(to) >= rank(from);
  });
  const impure = imports.filter(
    ({ from, target }) =>
      /^(checkpoint|session|evidence|rules|briefing)$/.test(from) && /^node:(fs|child_process|os)/.test(target),
  );
  expect([backwards, impure, imports.filter(({ from }) => rank(from) < 0)]).toEqual([[], [], []]);

  const used = [...imports.map(({ target }) => target), "ajv"];
  expect(
    Object.keys(JSON.parse(read("package.json")).dependencies).filter(
      (name) => !used.some((target) => `${target}/`.startsWith(`${name}/`)),
    ),
  ).toEqual([]);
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
