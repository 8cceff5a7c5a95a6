import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { nodeForPi } from "../../test/support/node-for-pi.mjs";
import { scratchRepository } from "../scratch.mjs";
import { SOURCES, sampleRepository } from "./sample.mjs";
import { alternate, report } from "./timing.mjs";

const PI = resolve("node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export async function pi() {
  const node = nodeForPi();
  if (!node) return;
  // The model asks for a swap when it is told to, and otherwise answers at once.
  let requests = [];
  let swaps = false;
  const server = createServer((request, response) => {
    requests.push(performance.now());
    const tool_calls = [
      { index: 0, id: "c", type: "function", function: { name: "handoff_continue", arguments: "{}" } },
    ];
    const choice =
      swaps && requests.length === 1
        ? { delta: { tool_calls }, finish_reason: "tool_calls" }
        : { delta: { content: "Done." }, finish_reason: "stop" };
    request.resume();
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  const scripted = {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    api: "openai-completions",
    apiKey: "made-up",
    models: [{ id: "m" }],
  };

  const run = (repo, extension, more) => {
    repo.write(".git/agent/models.json", JSON.stringify({ providers: { scripted } }));
    const env = {
      ...repo.env,
      PI_CODING_AGENT_DIR: join(repo.root, ".git/agent"),
      PI_OFFLINE: "1",
      PI_TELEMETRY: "0",
      PI_SKIP_VERSION_CHECK: "1",
      ...more,
    };
    requests = [];
    const running = promisify(execFile)(node, [PI, "-p", "--model", "scripted/m", "-e", extension, "Go"], {
      cwd: repo.root,
      env,
    });
    running.child.stdin.end();
    return running;
  };

  const empty = scratchRepository({ ...SOURCES, "nothing.mjs": "export default () => {};" });
  const untilFirstRequest = (extension) => async () => {
    const start = performance.now();
    await run(empty, extension);
    return requests[0] - start;
  };
  const [ours, base] = await alternate(
    41,
    untilFirstRequest(resolve("dist/handoff-pack.mjs")),
    untilFirstRequest("./nothing.mjs"),
  );
  report(
    "Pi's start with no checkpoint, beyond an empty extension",
    ours - base,
    20,
    " ms",
    `${ours.toFixed(0)} ms - ${base.toFixed(0)} ms`,
  );

  swaps = true;
  const repo = sampleRepository();
  const [swap] = await alternate(9, async () => {
    await run(repo, resolve("dist/handoff-pack.mjs"), { HANDOFF_FEED: "off" });
    return requests[1] - requests[0];
  });
  report(
    "A swap in Pi, from the tool call to the next session's request",
    swap,
    500,
    " ms",
    "includes loading the validator",
  );
  server.close();
}
