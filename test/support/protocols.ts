// Each turns a scripted reply, `{ text, calls, tokens }`, into one API's server-sent events.

function chatCompletions({ text, calls, tokens }) {
  const chunk = (delta, finish_reason = null) => ({
    id: "c",
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const tool_calls = calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  return [
    chunk({ role: "assistant", ...(calls.length > 0 ? { tool_calls } : { content: text }) }),
    {
      ...chunk({}, calls.length > 0 ? "tool_calls" : "stop"),
      usage: { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 },
    },
    "[DONE]",
  ];
}

function messages({ id, text, calls, tokens }) {
  const blocks =
    calls.length > 0
      ? calls.map(({ id, name, args }) => [
          { type: "tool_use", id, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(args) },
        ])
      : [
          [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ],
        ];
  const usage = { input_tokens: tokens, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage },
    },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responses({ id, text, calls, tokens }) {
  const callOf = ({ id: call_id, name, args }) =>
    typeof args === "string"
      ? { type: "custom_tool_call", call_id, name, input: args }
      : { type: "function_call", call_id, name, arguments: JSON.stringify(args) };
  const items =
    calls.length > 0
      ? calls.map(callOf)
      : [{ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] }];
  return [
    { type: "response.created", response: { id } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    {
      type: "response.completed",
      response: { id, usage: { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 } },
    },
  ];
}

function generateContent({ text, calls, tokens }) {
  const parts = calls.length > 0 ? calls.map(({ name, args }) => ({ functionCall: { name, args } })) : [{ text }];
  const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 };
  return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
}

export const PROTOCOLS = [
  [/\/chat\/completions$/, chatCompletions],
  [/\/messages$/, messages],
  [/\/responses$/, responses],
  [/:(?:streamG|g)enerateContent$/, generateContent],
];
