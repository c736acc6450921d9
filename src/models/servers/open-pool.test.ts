import { expect, onTestFinished, test, vi } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { scriptedServer, streamReply } from "../../../test/kit/scripted-server.js";
import { loadSettings } from "../../config/load-settings.js";
import { openModels } from "../open-models.js";

const hello = { messages: [{ role: "user", content: "hello" }] };
const slots = (total_slots, n_ctx) => ({ "/props": { default_generation_settings: { n_ctx }, total_slots } });
const breakOff = (response) => streamReply(response, "ha", null);

function open(servers, flags = {}, env = {}) {
  const baseUrl = servers.map(({ url }) => url).join(",");
  const { settings } = loadSettings(new ScratchProject().root, { baseUrl, ...flags }, { ...process.env, ...env });
  const models = openModels(settings);
  onTestFinished(() => models.close());
  return models.builder();
}

test("slots are summed, the smallest window holds, and the least busy server is asked", async () => {
  const servers = [
    await scriptedServer({ "": "a" }, slots(1, 4096)),
    await scriptedServer({ "": "b" }, slots(3, 8192)),
  ];
  const model = await open(servers, { price: "3,15" });
  expect(model).toMatchObject({ slots: 4, contextTokens: 4096 });
  const replies = await Promise.all([1, 2, 3, 4].map(() => model.ask(hello)));
  expect(replies.map(({ text }) => text)).toEqual(["a", "b", "b", "b"]);
  expect(replies[0]).toMatchObject({ server: servers[0].url, usd: 0.0006 });
});

test("a request whose server dies mid-reply moves to another", async () => {
  const dying = await scriptedServer({ "": (response) => response.writeHead(200).write(":\n\n", () => dying.close()) });
  const model = await open([dying, await scriptedServer({ "": "whole" })]);
  expect(await model.ask(hello)).toMatchObject({ text: "whole", flaw: undefined });
  expect(dying.requests).toHaveLength(1);
});

test("a server that is down at the start is passed over", async () => {
  const dead = await scriptedServer({});
  const alive = await scriptedServer({ "": "hi" });
  dead.close();
  expect(await (await open([dead, alive])).ask(hello)).toMatchObject({ text: "hi" });
});

test("a server that failed is tried again later", async () => {
  const model = await open([await scriptedServer({ "": [breakOff, "back"] }), await scriptedServer({ "": "other" })]);
  expect(await model.ask(hello)).toMatchObject({ text: "other" });
  await vi.waitFor(async () => expect(await model.ask(hello)).toMatchObject({ text: "back" }), { timeout: 20_000 });
});

test("a reply that every server breaks off is a flawed one", async () => {
  const model = await open([await scriptedServer({ "": breakOff }), await scriptedServer({ "": breakOff })]);
  expect(await model.ask(hello)).toMatchObject({ kind: "reply", flaw: expect.stringMatching(/cut off/) });
});

test("each key goes to its own server", async () => {
  const echo = { "": (response) => streamReply(response, `${response.req.headers.authorization}`) };
  const servers = await Promise.all([1, 2, 3].map(() => scriptedServer(echo)));
  const model = await open(servers, { apiKeyEnv: "A,none,C" }, { A: "a", C: "c" });
  const replies = await Promise.all(servers.map(() => model.ask(hello)));
  expect(replies.map(({ text }) => text)).toEqual(["Bearer a", "undefined", "Bearer c"]);
});
