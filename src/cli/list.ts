import type { Command } from "commander";
import { findElsewhere } from "../checkpoint/elsewhere.js";
import { describeListed, list } from "../checkpoint/list.js";
import { readWorkTree } from "../git/work-tree.js";
import { formats, here, report } from "./options.js";

export function addList(handoff: Command): void {
  handoff
    .command("list")
    .description("list the active checkpoints, including those on other branches")
    .option("--all", "include closed checkpoints")
    .addOption(formats())
    .action(async ({ all, format }) => {
      const project = await here();
      const tree = await readWorkTree(project.root);
      const [{ elsewhere, ...found }, { checkpoints, notes }] = await Promise.all([
        findElsewhere(project, tree),
        list(project, { all, tree }),
      ]);
      const none = `There is no ${all ? "" : "active "}checkpoint${elsewhere.length > 0 ? " in this work tree" : ""}.`;
      const listing = { checkpoints, elsewhere, notes: [...notes, ...found.notes] };
      report(listing, format, [checkpoints.map(describeListed).join("\n") || none, ...found.lines].join("\n"));
    });
}
