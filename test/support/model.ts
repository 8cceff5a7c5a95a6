import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { PROTOCOLS } from "./protocols.js";

export const call = (name, args = {}, tokens = undefined) => ({ calls: [{ name, args }], tokens });
export const say = (text, tokens = undefined) => ({ text, tokens });
export const never = () => new Promise(() => {});

/** A usage limit, in words that each API's client takes for one that no retry will lift. */
export const limit = (resetsAt = Date.now() + 3_600_000) => ({
  status: 429,
  headers: { "x-should-retry": "false", "retry-after": "0" },
  error: {
    type: "usage_limit_reached",
    code: 429,
    message: "You have exceeded your usage limit.",
    resets_at: Math.ceil(resetsAt / 1000),
    details: [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId: "RequestsPerDay" }] }],
  },
});

export const overload = () => ({
  status: 529,
  headers: { "x-should-retry": "false", "retry-after": "0" },
  error: { type: "overloaded_error", message: "Overloaded" },
});

const stringsOf = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsOf));

/**
 * A model on loopback that plays `script`: one reply, or function of the request, for each request that offers tools.
 * Requests for a summary or a title go to `asides`.
 */
export async function scriptedModel(...script) {
  const model = { script, requests: [], asides: [], url: "" };
  let replies = 0;
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => ({}));
    const path = incoming.url.split("?")[0];
    const [, encode] = PROTOCOLS.find(([pattern]) => pattern.test(path)) ?? [];
    if (!encode) return response.writeHead(404).end("{}");

    const conversation = body.messages ?? body.input ?? body.contents;
    const request = { body, text: stringsOf(body).join("\n"), last: stringsOf(conversation.at(-1)).join("\n") };
    // OpenCode 2 accepts only a summary that has a heading of its template.
    const heading = /You MUST summarize the conversation/.test(request.last) ? "## Objective\n" : "";
    const isAside = !body.tools?.length || heading || /create a detailed summary of/.test(request.text);
    (isAside ? model.asides : model.requests).push(request);
    const step = isAside ? say(`${heading}Summary of the earlier conversation.`) : (script.shift() ?? say("Finished."));
    const reply = typeof step === "function" ? await step(request) : step;
    const { text, calls = [], tokens = 1000, error, status = 400, headers } = reply;
    if (error)
      return response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ error: typeof error === "string" ? { message: error } : error }));

    const id = `reply_${++replies}`;
    const events = encode({
      id,
      text,
      tokens,
      calls: calls.map((each, index) => ({ ...each, id: `call_${replies}_${index}` })),
    });
    if (path.endsWith(":generateContent"))
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(events[0]));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  model.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return model;
}
