// Usage: call-each.mjs MODULE CALLS.json RESULTS.jsonl. Notes what each call returns, if it always returns that.
import { appendFileSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";

const [source, calls, results] = process.argv.slice(2);
const loaded = await import(pathToFileURL(source));
const own = typeof loaded.default === "function" ? { [loaded.default.name]: loaded.default } : loaded.default;
Object.assign(globalThis, own, loaded);
const rounded = (text) => text.replace(/\d+\.\d{10,}/g, (digits) => Number(Number(digits).toPrecision(9)));
process.on("unhandledRejection", () => {});
for (const call of JSON.parse(readFileSync(calls, "utf8"))) {
  // The arguments are made here, so that `instanceof` knows them. The other context only bounds the time.
  const run = () => runInNewContext("call()", { call: new Function(`return ${call}`) }, { timeout: 300 });
  const shown = async () => rounded(inspect(await run(), { depth: 8, sorted: true, breakLength: Infinity }));
  try {
    const first = await shown();
    if (first === (await shown())) appendFileSync(results, `${JSON.stringify([call, first])}\n`);
  } catch {
    // The input may be one that nobody promised to take.
  }
}
process.exit();
