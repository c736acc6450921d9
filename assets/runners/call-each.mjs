// Usage: call-each.mjs MODULE CALLS.json RESULTS.jsonl. Notes what each call always returns.
import { appendFileSync, readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";

const [source, calls, results] = process.argv.slice(2);
const loaded = await import(pathToFileURL(source));
const own = typeof loaded.default === "function" ? { [loaded.default.name]: loaded.default } : loaded.default;
const exported = { ...own, ...loaded };
const timeout = 300;

/** Without what an example would not spell out. */
function shown(value) {
  return inspect(value, { depth: 8, sorted: true, breakLength: Infinity, compact: true })
    .replace(/\[Object: null prototype\] |(?<![\w'])-(?=0(?![\w.']))/g, "")
    .replace(/(?<!\d)\d+\.\d{10,}/g, (digits) => Number(Number(digits).toPrecision(9)));
}

/** The arguments are made here, so that `instanceof` knows them. The other context only bounds the time. */
async function resultOf(call, name) {
  const run = new Function(name ?? "", `return ${call}`);
  const value = runInNewContext("call()", { call: () => run(exported[name]) }, { timeout });
  return shown(await Promise.race([value, delay(timeout)]));
}

process.on("unhandledRejection", () => {});
for (const call of JSON.parse(readFileSync(calls, "utf8"))) {
  const name = /^[\w$]+(?=\()/.exec(call)?.[0];
  if (name && !Object.hasOwn(exported, name)) continue;
  try {
    const first = await resultOf(call, name);
    if (first !== "undefined" && first === (await resultOf(call, name)))
      appendFileSync(results, `${JSON.stringify([call, first])}\n`);
  } catch {
    // A call that throws or hangs has no result.
  }
}
process.exit();
