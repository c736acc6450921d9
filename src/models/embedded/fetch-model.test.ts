import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { serve } from "../../../test/kit/serve.js";
import { Secret } from "../../config/settings.js";
import { hashOf } from "../../formats/hash-of.js";
import { fetchModel, filesOfQuant } from "./fetch-model.js";

const weights = Buffer.from("GGUF".repeat(500));

/** Lists one model, and redirects to a store on another origin, which answers with each of `answers` in turn. */
async function hubWith(...answers) {
  const store = await serve((request, response) => answers.shift()(response, request));
  const files = [{ path: "m-Q4_K_M.gguf", size: weights.length, lfs: { oid: hashOf(weights) } }, { path: "README.md" }];
  const hub = await serve(({ url }, response) =>
    url.startsWith("/api/")
      ? response.end(JSON.stringify(files))
      : response.writeHead(302, { location: store.endpoint }).end(),
  );
  return { ...hub, store, token: Secret.from("hf_token") };
}

const whole = (response) => response.end(weights);
const start = (response) => response.end(weights.subarray(0, 700));
const rest = (response, { headers }) =>
  response.writeHead(206).end(weights.subarray(Number(/\d+/.exec(headers.range))));

test("a model is downloaded once, with progress, and the token stays with the hub", async () => {
  const hub = await hubWith(whole);
  const progress = [];
  const file = await fetchModel("hf:org/once:q4_k_m", hub, { onDownload: (download) => progress.push(download) });
  expect(readFileSync(file)).toEqual(weights);
  expect(progress.at(-1)).toEqual({ name: "m-Q4_K_M.gguf", received: 2000, total: 2000 });
  expect(await fetchModel("hf:org/once", hub, {})).toBe(file);
  expect(hub.requests.map(({ authorization }) => authorization)).toEqual(["Bearer hf_token", "Bearer hf_token"]);
  expect(hub.store.requests[0].authorization).toBeUndefined();
});

test.each([
  ["honours", rest],
  ["ignores", whole],
])("a broken download is finished from a store that %s ranges", async (name, second) => {
  const hub = await hubWith(start, second);
  await expect(fetchModel(`hf:org/${name}`, hub, {})).rejects.toThrow(/700 of 2000 bytes/);
  expect(readFileSync(await fetchModel(`hf:org/${name}`, hub, {}))).toEqual(weights);
  expect(hub.store.requests[1].range).toBe("bytes=700-");
});

test("a damaged download is discarded", async () => {
  const hub = await hubWith((response) => response.end(Buffer.alloc(2000)), whole);
  await expect(fetchModel("hf:org/damaged", hub, {})).rejects.toThrow(/checksum/);
  expect(readFileSync(await fetchModel("hf:org/damaged", hub, {}))).toEqual(weights);
});

test("a refusal gives the hub's reason, and a missing quantisation the choices", async () => {
  const refusing = await serve((_, response) => response.writeHead(403).end("gated"));
  await expect(fetchModel("hf:org/gated", refusing, {})).rejects.toThrow(/answered 403: gated/);
  await expect(fetchModel("hf:org/other:Q8_0", await hubWith(), {})).rejects.toMatchObject({
    diagnostics: [{ fix: "it has m-Q4_K_M.gguf" }],
  });
  await expect(fetchModel("hf:../up", refusing, {})).rejects.toThrow(/not a hub name/);
});

test("a quantisation is one file if there is one, else a whole set of shards", () => {
  const shards = ["m-q4_0-00001-of-00002.gguf", "m-q4_0-00002-of-00002.gguf"];
  expect(filesOfQuant([...shards, "mmproj-q4_0.gguf", "m-iq4_0.gguf", "m-q4_0.gguf"], "Q4_0")).toEqual(["m-q4_0.gguf"]);
  expect(filesOfQuant(shards.toReversed(), "Q4_0")).toEqual(shards);
  expect(filesOfQuant(shards.slice(0, 1), "Q4_0")).toEqual([]);
});
