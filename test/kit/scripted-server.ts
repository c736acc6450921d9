import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A reply's words, or the whole HTTP exchange for a test that needs a server to misbehave. */
export type Line = string | ((response: ServerResponse) => unknown);

/** Maps a cue to what is said when a request holds it. Of a list, each is said once and the last repeats. */
export type Script = Record<string, Line | Line[]>;

export const fence = (code: string, language = "") => `\`\`\`${language}\n${code}\`\`\``;

/** Never answers. */
export const silence: Line = () => {};

let callCount = 0;

/** Calls tools, with the arguments streamed in pieces. Arguments given as a string are sent as they are. */
export function calling(...calls: [name: string, input: object | string][]): Line {
  return (response) => {
    const deltas = calls.flatMap(([name, input], index) => {
      const pieces = (typeof input === "string" ? input : JSON.stringify(input)).match(/.{1,40}/gsu) ?? [];
      return [
        { index, id: `call_${++callCount}`, type: "function", function: { name, arguments: "" } },
        ...pieces.map((piece) => ({ index, function: { arguments: piece } })),
      ];
    });
    streamDeltas(
      response,
      deltas.map((call) => ({ tool_calls: [call] })),
      "tool_calls",
    );
  };
}

export function streamReply(response: ServerResponse, content: string, finish: string | null = "stop") {
  streamDeltas(response, [{ role: "assistant", content }], finish);
}

export function streamDeltas(response: ServerResponse, deltas: object[], finish: string | null) {
  const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    ...(finish ? [{ choices: [{ index: 0, delta: {}, finish_reason: finish }] }, { choices: [], usage }] : []),
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const chunk of chunks) response.write(`data: ${JSON.stringify({ id: "1", model: "scripted", ...chunk })}\n\n`);
  response.end(finish ? "data: [DONE]\n\n" : "");
}

/**
 * An OpenAI-compatible server on loopback whose model is scripted. The cue that occurs last in a request
 * chooses the reply; the empty cue answers any other request. `routes` are further JSON documents, by path.
 */
export async function scriptedServer(script: Script, routes: Record<string, unknown> = {}) {
  const requests: { cue: string | undefined; text: string; body: Record<string, unknown> }[] = [];
  const asked = (cue: string) => requests.filter((request) => request.cue === cue);
  const documents: Record<string, unknown> = { "/v1/models": { data: [{ id: "scripted" }] }, ...routes };

  const server = createServer(async (request, response) => {
    const send = (status: number, body: unknown) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url !== "/v1/chat/completions") {
      const document = documents[request.url ?? ""];
      return send(document ? 200 : 404, document ?? { error: "no such path" });
    }
    const body = await json(request).catch(() => undefined);
    if (body === undefined) return;
    const text = body.messages.map((message) => message.content).join("\n");
    const position = (cue: string) => (cue === "" ? -1 : text.lastIndexOf(cue));
    const cues = Object.keys(script).filter((cue) => text.includes(cue));
    const [cue] = cues.sort((a, b) => position(b) - position(a));
    const lines = cue === undefined ? [] : [script[cue]].flat();
    const line = lines.length > 1 ? lines[Math.min(asked(cue).length, lines.length - 1)] : lines[0];
    requests.push({ cue, text, body });
    if (line === undefined) return send(400, { error: { message: "the script has no line for this request" } });
    return typeof line === "string" ? streamReply(response, line) : line(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, flags: ["--base-url", url], requests, asked, close };
}
