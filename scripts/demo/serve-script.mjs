import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { files, outlines } from "./scripted-replies.mjs";

/** An OpenAI-compatible server on loopback that says the demo's scripted replies. */
export async function serveScript() {
  const unsaid = structuredClone(files);

  function replyTo(prompt) {
    const file = /^## The file to write: (.+)$/m.exec(prompt)?.[1];
    if (file === undefined) return JSON.stringify(outlines.find(({ cue }) => prompt.includes(cue))?.outline);
    const versions = unsaid[file];
    return versions && `\`\`\`js\n${versions.length > 1 ? versions.shift() : versions[0]}\`\`\``;
  }

  const server = createServer(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url === "/v1/models") return send(200, { data: [{ id: "scripted" }] });
    if (request.url !== "/v1/chat/completions") return send(404, { error: { message: "no such path" } });

    const { messages } = await json(request);
    const content = replyTo(messages.map((message) => message.content).join("\n"));
    if (content === undefined) return send(400, { error: { message: "the demo has no scripted reply for this" } });
    const chunk = { model: "scripted", choices: [{ index: 0, delta: { content }, finish_reason: "stop" }] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close() };
}
