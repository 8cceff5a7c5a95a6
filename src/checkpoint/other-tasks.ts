import type { WorkTree } from "../git/work-tree.js";
import type { Project } from "./project.js";
import { activeCheckpoints } from "./stored.js";

/** The uncommitted files that an active checkpoint other than `own` names, or recorded as its uncommitted work. */
export function filesOfOtherTasks(project: Project, { dirty }: WorkTree, own: string): Set<string> {
  const paths = [...dirty.keys()].filter((path) => !path.startsWith(`${project.settings.directory}/`));
  const others = paths.length > 0 ? activeCheckpoints(project).filter(({ path }) => path !== own) : [];
  return new Set(
    others.flatMap(({ lock, text = "" }) => {
      const { files = {} } = lock ?? {};
      return paths.filter((path) => {
        const { uncommitted, unrelated, base } = files[path] ?? {};
        return text.includes(`\`${path}`) || (uncommitted && !unrelated && base === dirty.get(path));
      });
    }),
  );
}
