import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** A scripted model, which takes `delay` ms over any request, however many are in flight. */
export async function serveScript({ delay = 0, reply = () => "export const part = 1;\n" } = {}) {
  const seen = { firstAt: undefined, lastText: "" };
  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return response.end('{"data": [{"id": "scripted"}]}');
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const text = (await json(request)).messages.map(({ content }) => content).join("\n");
    seen.firstAt ??= performance.now();
    seen.lastText = text;
    if (delay > 0) await sleep(delay);
    const choice = { index: 0, delta: { content: `\`\`\`js\n${reply(text)}\`\`\`` }, finish_reason: "stop" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    flags: ["--base-url", `http://127.0.0.1:${server.address().port}/v1`],
    seen,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export async function runScripted(project, args, script) {
  const { flags, seen, close } = await serveScript(script);
  const ended = await project.start("run", ...args, ...flags).finally(close);
  return { ...ended, secondsFromFirstRequest: (performance.now() - seen.firstAt) / 1000, lastRequest: seen.lastText };
}
