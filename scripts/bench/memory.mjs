import { printing, report } from "./timing.mjs";

const PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** Runs the CLI once, for its time and its peak resident memory. */
export function measure({ cli }, repo, args, expected, exitCode, input) {
  // On Linux, a child's peak starts at the size of its parent. So a shell stands in between.
  const command = ["-c", '"$@"; exit $?', "sh", process.execPath, "--import", PEAK, cli, ...args];
  const start = performance.now();
  const { stderr } = printing(expected, () => repo.run("sh", command, { input }), exitCode)();
  return { ms: performance.now() - start, MB: Number(/peak (\d+)/.exec(stderr)[1]) / 1024 };
}

export function reportMeasured(work, measured, unit) {
  report(
    work,
    measured.map((each) => each[unit]),
    unit,
  );
}
