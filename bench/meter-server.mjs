import { once } from "node:events";
import { createServer, request as forward } from "node:http";

/** Stands between a client and the server, changes nothing, and adds up the token counts that the server reports. */
export async function meterServer(baseUrl) {
  const target = new URL(baseUrl);
  const used = { requests: 0, prompt: 0, cached: 0, completion: 0, uncounted: 0 };
  function count(body, path) {
    const usage = path === "/api/chat" ? ollamaUsage(body) : openAiUsage(body);
    used.requests += 1;
    used.uncounted += usage ? 0 : 1;
    used.prompt += usage?.prompt_tokens ?? 0;
    used.cached += usage?.prompt_tokens_details?.cached_tokens ?? 0;
    used.completion += usage?.completion_tokens ?? 0;
  }
  const server = createServer((request, response) => {
    const headers = { ...request.headers, host: target.host, "accept-encoding": "identity" };
    const onward = forward(
      new URL(request.url, target),
      { method: request.method, headers, agent: false },
      (answer) => {
        const pieces = [];
        answer.on("data", (piece) => pieces.push(piece));
        if (/\/chat(\/completions)?$/.test(request.url))
          answer.on("close", () => count(Buffer.concat(pieces).toString(), request.url));
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      },
    );
    request.pipe(onward).on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${target.pathname.replace(/\/$/, "")}`,
    used,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A whole reply is one document. A stream has its counts in the last event that has any. */
function openAiUsage(body) {
  const documents = body.startsWith("{") ? [body] : (body.match(/(?<=^data: ?)\{.*"usage".*\}(?=\r?$)/gm) ?? []);
  return documents.map((document) => JSON.parse(document).usage).findLast(Boolean);
}

/** Its own API sends a document a line, and counts in the last. */
function ollamaUsage(body) {
  const last = body.match(/^\{.*"eval_count".*\}$/m)?.[0];
  const { prompt_eval_count, eval_count } = JSON.parse(last ?? "{}");
  return last && { prompt_tokens: prompt_eval_count, completion_tokens: eval_count };
}
