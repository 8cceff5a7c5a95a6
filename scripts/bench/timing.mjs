const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Runs the jobs in turn, `rounds` times after one to warm up, and gives each one's median in milliseconds. A job that
 * returns a number has timed itself.
 */
async function alternate(rounds, jobs) {
  const times = jobs.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      const own = await job();
      if (round > 0) times[index].push(typeof own === "number" ? own : performance.now() - start);
    }
  }
  return times.map(median);
}

/** A job that must print `expected`, so that a quick failure cannot pass for speed. */
export function printing(expected, run, exitCode = 0) {
  return () => {
    const { stdout, stderr, status } = run();
    if (status !== exitCode || !expected.test(stdout + stderr))
      throw new Error(`Expected ${expected}, and got exit code ${status}: ${(stdout + stderr).slice(0, 2000)}`);
    return { stdout, stderr };
  };
}

/** Prints the row for one job of each build. A `baseline`, with its `name` and `job`, takes its turn among them. */
export async function compare(work, rounds, jobs, baseline) {
  const medians = await alternate(rounds, baseline ? [...jobs, baseline.job] : jobs);
  report(work, medians.slice(0, jobs.length), "ms", baseline && { name: baseline.name, value: medians.at(-1) });
}

export function report(work, [ours, theirs], unit, baseline) {
  const amount = (value) => `${value.toFixed(0)} ${unit}`;
  const ratio = (value, base) => `${(value / base).toFixed(2)}x`;
  const figure = (value) => amount(value) + (baseline ? ` (${ratio(value, baseline.value)})` : "");
  const cells = [
    work,
    figure(ours),
    theirs && figure(theirs),
    theirs && ratio(ours, theirs),
    baseline && `${baseline.name}, ${amount(baseline.value)}`,
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
