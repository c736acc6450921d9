// A scripted model that takes forty turns over one sprint, behind a server that holds its client to a dialect's rules.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { dialects } from "./hosted-dialects.mjs";

export const turns = 40;
export const specId = "spec-20260102-hours";
const key = "a-key-for-loopback";
/** Reading the notes fills it at about the thirtieth turn. */
const contextTokens = 22_000;

const note = (turn) => `notes/turn-${turn}.txt`;
const remarks = Array.from({ length: 30 }, (_, line) => `Remark ${line}, which has no bearing on the work at all.\n`);
const testOf = (body) => `import assert from "node:assert";\nimport { test } from "node:test";\n${body}\n`;

export const files = {
  "package.json": { name: "units", type: "module", scripts: { test: "node --test" } },
  "test/sums.test.js": testOf('test("sums add up", () => assert.equal(1 + 1, 2));'),
  ...Object.fromEntries(Array.from({ length: turns }, (_, at) => [note(at + 1), remarks.join("")])),
  [`.bober/specs/${specId}.json`]: {
    specId,
    version: 1,
    createdAt: "2026-01-02T08:00:00Z",
    updatedAt: "2026-01-02T08:00:00Z",
    title: "Hours",
    description: "Hours convert to seconds. They have a function of their own.",
    mode: "brownfield",
    status: "ready",
    features: [
      {
        featureId: "feat-1",
        title: "Convert hours",
        description: "hours(n) gives the seconds in n hours.",
        priority: "must-have",
        acceptanceCriteria: ["AC1: When hours(2) is called, then it returns 7200."],
        dependencies: [],
        estimatedComplexity: "low",
      },
    ],
  },
};

const hoursTest = 'import { hours } from "../src/hours.js";\ntest("two hours", () => assert.equal(hours(2), 7200));';
/** Any other turn reads its note. */
const callsAt = {
  7: [],
  [turns - 1]: [
    ["write", { path: "src/hours.js", content: "export const hours = (n) => n * 3600;\n" }],
    ["write", { path: "test/hours.test.js", content: testOf(hoursTest) }],
  ],
  [turns]: [["finish", { summary: "Convert hours", proves: [{ criterion: "feat-1/AC1", tests: ["two hours"] }] }]],
};

function replyAt(turn) {
  const calls = callsAt[turn] ?? [["read", { path: note(turn) }]];
  return {
    text: `This is turn-${turn}.`,
    thoughts: [`seal_${turn}_a`, `seal_${turn}_b`],
    calls: calls.map(([name, input], at) => ({ id: `call_${turn}_${at}`, name, input })),
  };
}

/**
 * `mishaps` maps a turn to what happens first when it is asked for: "busy", "busy midway", "empty" or "silence".
 * `requests` has each one's turn, mishap, size and cacheable part in characters, and whether it follows a trim.
 */
export async function serveHosted(provider, mishaps = {}) {
  const dialect = dialects[provider];
  const [requests, objections] = [[], []];
  let [last, trimmedAt] = [[], 0];

  function answer({ url, headers }, body, response) {
    if (!dialect.path.test(url)) return `there is nothing at ${url}`;
    if (dialect.keyOf(headers) !== key) return "the key is missing";
    const items = [{ role: "system", kind: "text", value: body.tools }, ...dialect.itemsOf(body)];
    const replies = repliesIn(items);
    const turn = (replies.findLast((reply) => reply.turn)?.turn ?? 0) + 1;
    const differsAt = last.findIndex((earlier, at) => !isDeepStrictEqual(earlier, items[at]));
    const trimmed = differsAt >= 0 && sizeOf(items) < sizeOf(last) * 0.9;
    if (trimmed) trimmedAt = turn;
    else if (differsAt >= 0) return `turn ${turn} changes ${JSON.stringify(last[differsAt]).slice(0, 300)}`;
    const objection = dialect.objection(body) ?? unansweredCall(items) ?? wrongThoughts(dialect, replies, trimmedAt);
    if (objection) return objection;

    const mishap = requests.some((request) => request.turn === turn) ? undefined : mishaps[turn];
    const cacheable = dialect.caches(body) ? sizeOf(trimmed ? last.slice(0, differsAt) : last) : 0;
    requests.push({ turn, mishap, trimmed, size: sizeOf(items), cacheable, at: performance.now() });
    last = items;
    const events = dialect.events(mishap === "empty" ? { text: "", thoughts: [], calls: [] } : replyAt(turn));
    const untilText = events.slice(0, events.findIndex((event) => JSON.stringify(event).includes("This is")) + 1);
    const sent = { busy: [dialect.busy], "busy midway": [...untilText, dialect.busy], silence: untilText }[mishap];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of sent ?? events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    if (mishap === "silence") server.emit("silence");
    else response.end();
  }

  const server = createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ data: [{ id: dialect.model }] }));
    const message = answer(request, await json(request).catch(() => ({})), response);
    if (message === undefined) return;
    objections.push(message);
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    flags: [
      ...["--model", `${provider}:${dialect.model}`, "--context-tokens", `${contextTokens}`],
      ...["--base-url", url, "--api-key-env", "LOOPBACK_KEY"],
    ],
    env: { LOOPBACK_KEY: key },
    requests,
    objections,
    silent: once(server, "silence"),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

const sizeOf = (items) => items.reduce((sum, { value }) => sum + JSON.stringify(value ?? "").length, 0);

/** The model's earlier replies, each known by the turn that its text names. */
function repliesIn(items) {
  const replies = [];
  for (const [at, { role, kind, value, id }] of items.entries()) {
    if (role !== "assistant") continue;
    if (items[at - 1].role !== "assistant") replies.push({ thoughts: [] });
    const reply = replies.at(-1);
    if (kind === "thought") reply.thoughts.push(id);
    if (kind === "text") reply.turn ||= Number(/turn-(\d+)/.exec(JSON.stringify(value))?.[1]);
  }
  return replies;
}

function unansweredCall(items) {
  const open = [];
  for (const { role, kind, id } of items) {
    if (kind === "call") open.push(id);
    else if (kind === "result" && open.shift() !== id) return `the result for ${id} follows no such call`;
    else if (kind === "text" && role === "user" && open.length > 0) break;
  }
  return open.length > 0 ? `the call ${open[0]} is not followed by its result` : undefined;
}

function wrongThoughts({ thoughtsOf = ({ thoughts }) => thoughts, afterTrim }, replies, trimmedAt) {
  for (const { turn, thoughts } of replies.filter((reply) => reply.turn)) {
    // Nothing before the first reply ever changes, so its thoughts stay valid.
    const rule = turn >= trimmedAt ? "kept" : turn === 1 && afterTrim === "refused" ? "optional" : afterTrim;
    const whole = thoughtsOf(replyAt(turn));
    const allowed = { kept: [whole], optional: [whole, []], refused: [[]] }[rule];
    if (!allowed.some((seals) => isDeepStrictEqual(seals, thoughts)))
      return `turn ${turn} comes back with the seals [${thoughts}], and should with [${allowed[0]}]`;
  }
}
