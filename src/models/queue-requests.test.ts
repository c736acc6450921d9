import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { queueRequests } from "./queue-requests.js";

function queued(capacity, sizes) {
  const started = [];
  const ask = queueRequests(capacity, (request) => new Promise((finish) => started.push({ request, finish })));
  for (const expectedTokens of sizes) ask({ messages: [], expectedTokens });
  return { started, sizes: () => started.map(({ request }) => request.expectedTokens) };
}

test("requests fill the slots, and the rest follow in order", async () => {
  const queue = queued({ slots: 2 }, [1, 2, 3, 4]);
  expect(queue.sizes()).toEqual([1, 2]);
  queue.started[1].finish();
  await tick();
  expect(queue.sizes()).toEqual([1, 2, 3]);
});

test("a shared window holds requests back, but never one that is alone", async () => {
  const queue = queued({ slots: 4, sharedTokens: 100 }, [500, 60, 40, 10]);
  expect(queue.sizes()).toEqual([500]);
  queue.started[0].finish();
  await tick();
  expect(queue.sizes()).toEqual([500, 60, 40]);
});

test("an unloaded model gets one request until it speaks", () => {
  const queue = queued({ slots: 3, cold: true }, [1, 2, 3]);
  expect(queue.sizes()).toEqual([1]);
  queue.started[0].request.onText("a");
  expect(queue.sizes()).toEqual([1, 2, 3]);
});
