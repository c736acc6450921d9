// Usage: call-each.mjs MODULE CALLS.json RESULTS.jsonl. Notes what each call always returns, or null if it throws.
import { appendFileSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";

const [source, calls, results] = process.argv.slice(2);
const loaded = await import(pathToFileURL(source));
const own = typeof loaded.default === "function" ? { [loaded.default.name]: loaded.default } : loaded.default;
const exported = { ...own, ...loaded };
Object.assign(globalThis, exported);
const rounded = (text) => text.replace(/\d+\.\d{10,}/g, (digits) => Number(Number(digits).toPrecision(9)));
process.on("unhandledRejection", () => {});
for (const call of JSON.parse(readFileSync(calls, "utf8"))) {
  const name = /^[\w$]+(?=\()/.exec(call)?.[0];
  if (name && !(name in exported)) continue;
  const note = (result) => appendFileSync(results, `${JSON.stringify([call, result])}\n`);
  // The arguments are made here, so that `instanceof` knows them. The other context only bounds the time.
  const run = () => runInNewContext("call()", { call: new Function(`return ${call}`) }, { timeout: 300 });
  const shown = async () => rounded(inspect(await run(), { depth: 8, sorted: true, breakLength: Infinity }));
  try {
    const first = await shown();
    if (first === (await shown())) note(first);
  } catch (thrown) {
    if (thrown?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") note(null);
  }
}
process.exit();
