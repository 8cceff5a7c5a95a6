const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs the jobs in turn, `rounds` times after one to warm up, and gives each one's median in milliseconds. */
export async function alternate(rounds, ...jobs) {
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
export function printing(expected, run) {
  return () => {
    const { stdout, stderr, status } = run();
    if (status !== 0 || !expected.test(stdout))
      throw new Error(`Expected ${expected}, and got exit code ${status}: ${stdout}${stderr}`);
  };
}

export function report(work, value, limit, unit, detail = "") {
  const verdict = value <= limit ? "met" : "MISSED";
  console.log(`| ${work} | ${value.toFixed(unit === "x" ? 2 : 0)}${unit} | ${limit}${unit} | ${verdict} | ${detail} |`);
}

export function reportRatio(work, [ours, base], limit) {
  report(work, ours / base, limit, "x", `${ours.toFixed(0)} ms / ${base.toFixed(0)} ms`);
}
