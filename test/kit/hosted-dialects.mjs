// What each hosted API says on the wire, and what its documents say that it refuses. A row has:
//   itemsOf(body)    the conversation as a flat list of { role, kind, value, id }; a kind is text, thought, call or result
//   objection(body)  the rule of its own that a request breaks
//   events(reply)    the stream for { text, thoughts, calls }, where each thought is a seal that must come back
//   busy             the event by which it gives up on a stream
//   caches(body)     whether it would cache this request
//   afterTrim        what becomes of the thoughts from before a trim: "kept", "optional" or "refused"

const item = (role, kind, value, id) => ({ role, kind, value, id });
const listOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const bearer = (headers) => headers.authorization?.replace("Bearer ", "");
const asksToCache = (body) => JSON.stringify(body).includes('"cache_control":{"type":"ephemeral"');
const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

const anthropic = {
  model: "claude-opus-5-5",
  path: /^\/v1\/messages$/,
  keyOf: (headers) => headers["x-api-key"],
  caches: asksToCache,
  afterTrim: "refused",
  itemsOf: ({ system, messages }) =>
    [{ role: "system", content: system }, ...messages].flatMap(({ role, content }) =>
      listOf(content).map(({ cache_control, ...block }) => {
        if (block.type === "thinking") return item(role, "thought", block, block.signature);
        if (block.type === "tool_use") return item(role, "call", block, block.id);
        return block.type === "tool_result"
          ? item(role, "result", block, block.tool_use_id)
          : item(role, "text", block);
      }),
    ),
  objection({ messages, max_tokens, temperature }) {
    const contents = messages.map(({ content }) => listOf(content));
    if (contents.some((blocks) => blocks.length === 0)) return "every message must have content";
    if (contents.flat().some(({ text }) => text?.trim() === "")) return "a text block must not be blank";
    if (messages.at(-1).role !== "user") return "the last message must be the user's";
    if (max_tokens === undefined) return "max_tokens is required";
    if (temperature !== undefined) return "this model takes no temperature";
  },
  events({ text, thoughts, calls }) {
    const blocks = [
      ...thoughts.map((signature) => [
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking: "Let me see." },
        { type: "signature_delta", signature },
      ]),
      ...(text
        ? [
            [
              { type: "text", text: "" },
              { type: "text_delta", text },
            ],
          ]
        : []),
      ...calls.map(({ id, name, input }) => [
        { type: "tool_use", id, name, input: {} },
        ...halves(JSON.stringify(input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]),
    ];
    const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
    return [
      { type: "message_start", message: { id: "msg", role: "assistant", usage: { input_tokens: 100 } } },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 20 } },
      { type: "message_stop" },
    ];
  },
  busy: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
};

const openai = {
  model: "gpt-5.6",
  path: /^\/v1\/responses$/,
  keyOf: bearer,
  caches: () => true,
  afterTrim: "optional",
  itemsOf: ({ instructions, input }) => [
    item("system", "text", instructions),
    ...input.map((part) => {
      if (part.type === "reasoning") return item("assistant", "thought", part, part.encrypted_content);
      if (part.type === "function_call") return item("assistant", "call", part, part.call_id);
      if (part.type === "function_call_output") return item("user", "result", part, part.call_id);
      return item(part.role, "text", part);
    }),
  ],
  objection({ input, include, temperature, max_tokens }) {
    if (temperature !== undefined) return "this model takes no temperature";
    if (max_tokens !== undefined) return "this model takes no max_tokens";
    // As for an organisation that lets OpenAI retain nothing.
    if (input.some(({ type }) => type === "item_reference")) return "no item is stored";
    if (!include?.includes("reasoning.encrypted_content")) return "reasoning is lost unless it is asked for";
  },
  events({ text, thoughts, calls }) {
    const items = [
      ...thoughts.map((seal) => ({ type: "reasoning", id: `rs_${seal}`, encrypted_content: seal, summary: [] })),
      ...(text ? [{ type: "message", id: `msg_${thoughts[0]}`, role: "assistant" }] : []),
      ...calls.map(({ id, name, input }) => {
        return { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input) };
      }),
    ];
    const deltasOf = ({ type, id: item_id, arguments: input }, output_index) => {
      if (type === "message") return [{ type: "response.output_text.delta", item_id, output_index, delta: text }];
      const pieces = input ? halves(input) : [];
      return pieces.map((delta) => ({ type: "response.function_call_arguments.delta", item_id, output_index, delta }));
    };
    return [
      { type: "response.created", response: { id: "resp", created_at: 1, model: "gpt-5.6" } },
      ...items.flatMap((done, output_index) => [
        { type: "response.output_item.added", output_index, item: { ...done, encrypted_content: null, arguments: "" } },
        ...deltasOf(done, output_index),
        { type: "response.output_item.done", output_index, item: { ...done, status: "completed" } },
      ]),
      { type: "response.completed", response: { usage: { input_tokens: 100, output_tokens: 20 } } },
    ];
  },
  busy: {
    type: "response.failed",
    sequence_number: 1,
    response: { error: { code: "rate_limit_exceeded", message: "Try again shortly" } },
  },
};

const google = {
  model: "gemini-3-pro-preview",
  path: /^\/v1\w*\/models\/gemini-3-pro-preview:streamGenerateContent\?alt=sse$/,
  keyOf: (headers) => headers["x-goog-api-key"],
  caches: () => true,
  afterTrim: "kept",
  // One signature, on a reply's first call. Results are matched to calls by name and order.
  thoughtsOf: ({ thoughts, calls }) => (calls.length > 0 ? thoughts.slice(0, 1) : []),
  itemsOf: ({ systemInstruction, contents }) =>
    [{ ...systemInstruction, role: "system" }, ...contents].flatMap(({ role: said, parts = [] }) =>
      parts.flatMap(({ thoughtSignature: seal, ...part }) => {
        const role = said === "model" ? "assistant" : said;
        const kind = part.functionCall ? "call" : part.functionResponse ? "result" : "text";
        const own = item(role, kind, part, (part.functionCall ?? part.functionResponse)?.name);
        return seal && part.functionCall ? [item(role, "thought", seal, seal), own] : [own];
      }),
    ),
  objection({ contents, generationConfig }) {
    if (contents.some(({ parts }) => parts.length === 0)) return "every content must have parts";
    if (generationConfig?.temperature < 1) return "a temperature below 1 may make this model loop";
  },
  events({ text, thoughts, calls }) {
    const called = calls.map(({ name, input: args }, at) => ({
      functionCall: { name, args },
      thoughtSignature: at === 0 ? thoughts[0] : undefined,
    }));
    const chunk = (parts, finishReason) => ({ candidates: [{ content: { role: "model", parts }, finishReason }] });
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 20 };
    return [chunk([{ text }]), chunk(called), { ...chunk([{ text: "" }], "STOP"), usageMetadata }];
  },
  busy: { error: { code: 503, status: "UNAVAILABLE", message: "The model has too much to do" } },
};

/** The part of a row that OpenAI-style chat APIs share. They differ in where thoughts go. */
function chat(sealsOf, deltasOf) {
  const chunk = (delta, finish_reason = null) => ({ id: "chat", choices: [{ index: 0, delta, finish_reason }] });
  return {
    path: /\/chat\/completions$/,
    keyOf: bearer,
    itemsOf: ({ messages }) =>
      messages.flatMap((message) => {
        const { role, content, tool_calls = [], tool_call_id } = message;
        const texts = listOf(content).map(({ text }) => text);
        if (role === "tool") return [item("user", "result", texts, tool_call_id)];
        return [
          ...sealsOf(message).map((seal) => item(role, "thought", seal, seal)),
          item(role, "text", texts),
          ...tool_calls.map((call) => item(role, "call", call, call.id)),
        ];
      }),
    events: ({ text, thoughts, calls }) => [
      ...deltasOf(thoughts).map((delta) => chunk({ role: "assistant", ...delta })),
      chunk({ role: "assistant", content: text }),
      ...calls.flatMap(({ id, name, input }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...halves(JSON.stringify(input)).map((half) =>
          chunk({ tool_calls: [{ index, function: { arguments: half } }] }),
        ),
      ]),
      {
        ...chunk({}, calls.length > 0 ? "tool_calls" : "stop"),
        usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
      },
    ],
  };
}

const format = "anthropic-claude-v1";

const openrouter = {
  ...chat(
    ({ reasoning_details = [] }) => reasoning_details.map(({ signature, data }) => signature ?? data),
    ([signature, data]) =>
      signature
        ? [
            {
              reasoning: `On ${data}.`,
              reasoning_details: [{ type: "reasoning.text", text: `On ${data}.`, format, index: 0 }],
            },
            { reasoning_details: [{ type: "reasoning.text", signature, format, index: 0 }] },
            { reasoning_details: [{ type: "reasoning.encrypted", data, format, index: 1 }] },
          ]
        : [],
  ),
  model: "anthropic/claude-opus-5.5",
  caches: asksToCache,
  // It passes Claude's thinking on to Anthropic.
  afterTrim: "refused",
  objection: () => undefined,
  busy: {
    id: "chat",
    error: { code: 429, message: "Provider returned error" },
    choices: [{ index: 0, delta: { content: "" }, finish_reason: "error" }],
  },
};

const deepseek = {
  ...chat(
    ({ reasoning_content }) => reasoning_content?.match(/\S+/g) ?? [],
    (thoughts) => thoughts.map((seal) => ({ reasoning_content: `${seal} ` })),
  ),
  model: "deepseek-v4-pro",
  caches: () => true,
  afterTrim: "kept",
  objection({ messages }) {
    if (messages.some(({ role, reasoning_content }) => role === "assistant" && reasoning_content === undefined))
      return "each assistant message must have its reasoning_content";
  },
  busy: { id: "chat", choices: [{ index: 0, delta: {}, finish_reason: "insufficient_system_resource" }] },
};

export const dialects = { anthropic, openai, google, openrouter, deepseek };
