import { isRecord } from "../../formats/json/is-record.js";
import { parseOrKeep } from "./connect.js";

/** Some servers stream a call's arguments as an object, where the protocol has a string of JSON. */
export function withArgumentsAsText(response: Response): Response {
  let unfinished = "";
  const mend = new TransformStream<string, string>({
    transform(text, out) {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) out.enqueue(`${mendLine(line)}\n`);
    },
    flush: (out) => out.enqueue(mendLine(unfinished)),
  });
  const body = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(mend)
    .pipeThrough(new TextEncoderStream());
  return new Response(body, response);
}

function mendLine(line: string): string {
  const event = /^data:.*"arguments"\s*:\s*\{/s.test(line) && parseOrKeep(line.slice("data:".length));
  if (!isRecord(event)) return line;
  return `data: ${JSON.stringify(event, (key, value) => (key === "arguments" && isRecord(value) ? JSON.stringify(value) : value))}`;
}
