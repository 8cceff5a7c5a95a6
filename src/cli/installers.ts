import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { Refusal } from "../base/errors.js";
import { findRoot } from "../checkpoint/project.js";
import { describeDiagnosis, doctor } from "../commands/doctor/doctor.js";
import { findHosts, install, uninstall } from "../commands/install/install.js";
import type { Scope } from "../commands/install/plan.js";
import { HOSTS, namesOf } from "../hosts/index.js";
import { formats, report } from "./options.js";
import { print } from "./text.js";

export function addInstallers(handoff: Command): void {
  const installer = (name: string, description: string): Command =>
    handoff
      .command(name)
      .description(description)
      .argument("[agents...]", `${namesOf(HOSTS)}; without a name, lists the agents that it finds`)
      .option("--user", "for all your projects, not only this project")
      .addOption(
        new Option("--local", "for this project, but hidden from git; checkpoints are private too").conflicts("user"),
      );

  installer("install", "install the skill and the hooks for your agents")
    .option("-y, --yes", "if you name no agent, install for every agent found, without asking")
    .action(async (agents, { yes, ...options }) => {
      const scope = { root: findRoot(process.cwd()), ...options };
      print((await (agents.length > 0 ? install(agents, scope) : offerInstall(scope, yes))).join("\n"));
    });

  installer("uninstall", "remove the skill and the hooks")
    .option("-y, --yes", "if you name no agent, uninstall for all agents")
    .action(async (agents, { yes, ...options }) => {
      const scope = { root: findRoot(process.cwd()), ...options };
      const names = agents.length === 0 && yes ? HOSTS.map(({ name }) => name) : agents;
      print((names.length > 0 ? await uninstall(names, scope) : describeHosts("uninstall", scope)).join("\n"));
    });

  handoff
    .command("doctor")
    .description("check that the skill and the hooks work, and say how to fix any problem")
    .addOption(formats())
    .action(async ({ format }) => {
      const diagnosis = await doctor(process.cwd());
      report(diagnosis, format, describeDiagnosis(diagnosis));
    });
}

function describeHosts(verb: string, { root, user, local }: Scope): string[] {
  const found = findHosts(root);
  const words = [verb, found.map(({ name }) => name).join(" ") || "<agent>", user && "--user", local && "--local"];
  return [
    `Found here: ${namesOf(found) || "no agent"}. Nothing was changed.`,
    `To ${verb}, run \`handoff ${words.filter(Boolean).join(" ")}\`. You can name any of: ${namesOf(HOSTS)}.`,
  ];
}

/** `install` without agents' names. It asks a question only if it runs in a terminal. */
async function offerInstall(scope: Scope, isAgreed = false): Promise<string[]> {
  const found = findHosts(scope.root);
  const names = found.map(({ name }) => name);
  if (isAgreed && found.length === 0) throw new Refusal(describeHosts("install", scope).join(" "));
  if (isAgreed) return install(names, scope);
  if (found.length === 0 || !process.stdin.isTTY || !process.stdout.isTTY) return describeHosts("install", scope);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.on("close", () => resolve("n")));
  const where = scope.user ? "for all your projects" : "in this project";
  const question = terminal
    .question(`Found ${namesOf(found)}. Install ${where}? [Y/n, or name some] `)
    .catch(() => "n");
  const answer = (await Promise.race([question, closed])).trim().toLowerCase();
  terminal.close();
  if (/^no?$/.test(answer)) return ["Nothing was changed."];
  return install(/^(?:y|yes|)$/.test(answer) ? names : answer.split(/[\s,]+/), scope);
}
