// This project as others would fetch it.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished } from "vitest";
import { PACKAGE, run, scratchFolder } from "./process.js";
import { folderAt } from "./repository.js";

/** This project as a fresh clone would have it: no dependencies, and no build. */
export function unbuiltCopy() {
  const copy = folderAt(join(scratchFolder(), "handoff-pack"));
  const files = execFileSync("git", ["ls-files", "-z", "-co", "--exclude-standard"], { encoding: "utf8" }).split("\0");
  for (const file of files.filter(existsSync)) cpSync(file, copy.path(file));
  copy.git("init", "-qb", "main");
  copy.commit();
  return copy;
}

function withDependencies(copy) {
  copy.write(".git/info/exclude", "node_modules\n");
  symlinkSync(join(PACKAGE, "node_modules"), copy.path("node_modules"), "junction");
  return copy;
}

/** A copy that also has the branch `release`. */
export async function releasedCopy() {
  const copy = withDependencies(unbuiltCopy());
  const result = await run(process.execPath, ["scripts/release.mjs", "release"], { cwd: copy.root, env: copy.env });
  expect(result, result.stderr).toMatchObject({ exitCode: 0 });
  return copy;
}

/** Serves a repository on loopback, by git's own protocol, and gives its URL. */
export async function serve(repo) {
  const server = createServer(async (request, response) => {
    const isAdvertisement = request.method === "GET";
    const body = await buffer(request);
    const args = ["upload-pack", "--stateless-rpc", ...(isAdvertisement ? ["--advertise-refs"] : []), repo.root];
    const input = request.headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
    const output = execFileSync("git", args, { input, env: repo.env, maxBuffer: 2 ** 28 });
    response.setHeader("content-type", `application/x-git-upload-pack-${isAdvertisement ? "advertisement" : "result"}`);
    if (isAdvertisement) response.write("001e# service=git-upload-pack\n0000");
    response.end(output);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}/owner/handoff-pack.git`;
}
