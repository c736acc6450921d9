import fc from "fast-check";
import { expect, test } from "vitest";
import { withArgumentsAsText } from "./arguments-as-text.js";

test("an object becomes its JSON, and other events pass unchanged, wherever the stream is cut", async () => {
  const event = (input) => `data: ${JSON.stringify({ function: { arguments: input } })}\n\n`;
  const property = fc.asyncProperty(fc.string({ unit: "grapheme" }), fc.nat(200), async (text, at) => {
    const input = { text, arguments: { text } };
    const rest = `${event(text)}data: [DONE]`;
    const bytes = Buffer.from(event(input) + rest);
    const body = new Blob([bytes.subarray(0, at), bytes.subarray(at)]).stream();
    expect(await withArgumentsAsText(new Response(body)).text()).toBe(event(JSON.stringify(input)) + rest);
  });
  await fc.assert(property, { seed: 1 });
});
