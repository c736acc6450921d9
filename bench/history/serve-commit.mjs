import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * A scripted builder behind an OpenAI-compatible server. It makes the commit's edits and finishes. Sent back, it
 * finishes once more, since a weakness is returned once, and then gives up. It never changes its claim,
 * nor its work but by `laterEdit`, a changed file that it writes between the two.
 */
export async function serveCommit(files, claim, laterEdit) {
  const finish = [["finish", claim]];
  const turns = [files.flatMap(callsFor), finish, ...(laterEdit ? [callsFor(laterEdit)] : []), finish];
  const [refused, verdicts] = [[], []];
  let turn = 0;
  function replyTo({ tools, messages }) {
    // Only the question whether a declared test may change comes without tools.
    if (!tools?.length) return { content: JSON.stringify({ agree: true, reason: "The change asks for it." }) };
    const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant"));
    const answers = news.filter(({ role }) => role === "tool").map(({ content }) => content);
    if (turns[turn - 1] === finish) verdicts.push(...answers);
    else refused.push(...answers.filter((answer) => answer.startsWith("Error")));
    const calls = turns[turn++] ?? [["give_up", { reason: "The commit was sent back twice." }]];
    return {
      tool_calls: calls.map(([name, input], index) => ({
        index,
        id: `call_${turn}_${index}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      })),
    };
  }
  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return response.end('{"data": [{"id": "scripted"}]}');
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const delta = replyTo(await json(request));
    const choice = { index: 0, delta, finish_reason: delta.tool_calls ? "tool_calls" : "stop" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** The answers to edits that were not made, and to each `finish` that was sent back. */
    refused,
    verdicts,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** No tool writes a binary file or a mode, so a commit that needs one is a miss. */
function callsFor({ path, before, after }) {
  if (after === undefined) return [["delete", { path }]];
  if (!isUtf8(after) || before?.equals(after)) return [];
  if (!before?.length) return [["write", { path, content: after.toString() }]];
  return [["edit", { path, ...editBetween(before.toString(), after.toString()) }]];
}

/** One edit from the first changed line to the last, so that the file is never half changed, widened until it is unique. */
function editBetween(before, after) {
  const [oldLines, newLines] = [before, after].map((text) => text.split(/(?<=\n)/));
  const shared = Math.min(oldLines.length, newLines.length);
  let [head, tail] = [0, 0];
  while (head < shared && oldLines[head] === newLines[head]) head++;
  while (head + tail < shared && oldLines.at(-1 - tail) === newLines.at(-1 - tail)) tail++;
  const middle = (lines) => lines.slice(head, lines.length - tail).join("");
  const isUnique = (text) => text.trim() !== "" && before.indexOf(text) === before.lastIndexOf(text);
  while (head + tail > 0 && !isUnique(middle(oldLines))) [head, tail] = [Math.max(head - 1, 0), Math.max(tail - 1, 0)];
  return { old: middle(oldLines), new: middle(newLines) };
}
