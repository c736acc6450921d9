import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { png } from "../../../test/kit/pictures.js";
import { scriptedServer } from "../../../test/kit/scripted-server.js";
import { serve } from "../../../test/kit/serve.js";
import { pictureOf } from "../../formats/picture.js";
import { openServer } from "./open-server.js";

const picture = pictureOf(png(1280, 720));
const calls = ["a", "b"].map((id) => ({ id, name: "read", input: "{}" }));
const request = {
  messages: [
    { role: "user", content: "Look." },
    { role: "assistant", content: "", calls },
    { role: "tool", content: "page.png", call: calls[0], pictures: [picture] },
    { role: "tool", content: "the file", call: calls[1] },
  ],
};
const refusing = (status, message) => (response) =>
  response.writeHead(status).end(JSON.stringify({ error: { message } }));
const shown = ({ body }) => JSON.stringify(body).includes(picture.base64);

async function open(baseUrl, more = {}) {
  const model = await openServer({ kind: "server", baseUrl, ...more }, {});
  onTestFinished(() => model.close());
  return model;
}

test("an OpenAI-compatible server gets the picture from the user, after the turn's last result", async () => {
  const { url, requests } = await scriptedServer({ "": "Seen." });
  await (await open(url)).ask(request);
  expect(requests[0].body.messages.slice(2)).toMatchObject([
    { role: "tool", content: "page.png" },
    { role: "tool", content: "the file" },
    { role: "user", content: [{ type: "text" }, { image_url: { url: `data:image/png;base64,${picture.base64}` } }] },
  ]);
});

test.each([
  [500, "image input is not supported", [true, false, false]],
  [400, "messages[4].content must be a string", [true, false, false]],
  [500, "a hiccup", [true, true, true]],
])("after %i, %s, pictures are sent as %j", async (status, reason, sent) => {
  const { url, requests } = await scriptedServer({ "": [refusing(status, reason), "Fine."] });
  const model = await open(url);
  expect([await model.ask(request), await model.ask(request)]).toMatchObject([{ text: "Fine." }, { text: "Fine." }]);
  expect(requests.map(shown)).toEqual(sent);
  expect(requests.map(({ text }) => !text.includes("cannot be shown pictures"))).toEqual(sent);
});

test("a picture that was refused does not keep the next from being shown", async () => {
  const { url, requests } = await scriptedServer({ "": [refusing(400, "could not process image"), "Fine."] });
  const model = await open(url);
  await model.ask(request);
  const next = pictureOf(png(640, 480));
  await model.ask({ messages: [...request.messages, { role: "user", content: "And this.", pictures: [next] }] });
  expect(requests.map(shown)).toEqual([true, false, false]);
  expect(JSON.stringify(requests[2].body)).toContain(next.base64);
});

test("a request that is too long is left to its caller to trim, and says nothing against pictures", async () => {
  const { url, requests } = await scriptedServer({ "": [refusing(400, "the prompt is too long"), "Fine."] });
  const model = await open(url);
  expect([await model.ask(request), await model.ask(request)]).toMatchObject([{ kind: "stop" }, { text: "Fine." }]);
  expect(requests.map(shown)).toEqual([true, true]);
});

test.each([
  { "/v1/models": { data: [{ id: "m", architecture: { input_modalities: ["text"] } }] } },
  { "/props": { default_generation_settings: { n_ctx: 8192 }, modalities: { vision: false } } },
])("a model that is listed as taking no pictures is sent none: %j", async (routes) => {
  const { url, requests } = await scriptedServer({ "": "Fine." }, routes);
  await (await open(url)).ask(request);
  expect(requests.map(shown)).toEqual([false]);
});

test.each([
  [["vision"], [picture.base64]],
  [["tools"], undefined],
])("Ollama gets images as its model's capabilities allow: %j", async (capabilities, images) => {
  const bodies = [];
  const { endpoint } = await serve(async (asked, response) => {
    const models = [{ name: "m", context_length: 4096 }];
    if (asked.url !== "/api/chat") return response.end(JSON.stringify({ data: [], models, capabilities }));
    bodies.push(await json(asked));
    response.end(JSON.stringify({ message: { content: "Fine." }, done: true }));
  });
  expect(await (await open(endpoint)).ask(request)).toMatchObject({ text: "Fine." });
  expect(bodies.map(({ messages }) => messages.at(-1).images)).toEqual([images]);
});

test("Anthropic's API gets the picture behind the results, in their message", async () => {
  const bodies = [];
  const { endpoint } = await serve(async (asked, response) => {
    bodies.push(await json(asked));
    response.writeHead(401).end();
  });
  await (await open(endpoint, { provider: "anthropic", model: "claude-sonnet-4-5" })).ask(request);
  expect(bodies[0].messages[2].content).toMatchObject([
    { type: "tool_result" },
    { type: "tool_result" },
    { type: "text" },
    { type: "image", source: { type: "base64", media_type: "image/png", data: picture.base64 } },
  ]);
});
