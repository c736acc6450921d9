import { planOf, range, stepOf } from "./documents.mjs";
import { findServer } from "./find-server.mjs";
import { meterServer } from "./meter-server.mjs";

const steps = 32;
const partsInFile = 12;

/** The counts are llama-server's own. Each slot has to read the files once, and that is counted too. */
export async function measure(project) {
  const { server } = await findServer();
  if (server?.make !== "llama-server")
    return [{ skipped: "it needs llama-server: start one, or set SPECPROOF_BASE_URL" }];

  // A name that is new each time keeps an earlier run's cache out of the figure.
  const folder = `src-${Date.now()}`;
  const files = range(3).map((file) => {
    const numbers = range(partsInFile).map((n) => file * partsInFile + n);
    const text = numbers.map((n) => `export function times${n}(value) {\n  return value * ${n};\n}\n`).join("\n");
    return [`${folder}/times${file}.js`, text];
  });
  const ask = (id) => ({ type: "analysis", prompt: `What is times${partsInFile + id}(2)? Give only the number.` });
  const once = { file_output: undefined, on_failure: "skip" };
  const plan = planOf(
    "plan_cache",
    range(steps).map((id) => stepOf(id, { ...ask(id), ...once })),
  );
  plan.context.files_context = Object.fromEntries(files.map(([file]) => [file, "LOAD"]));
  project.write({ ...Object.fromEntries(files), "plan.json": plan });

  const meter = await meterServer(server.address);
  await project.start("run", "plan.json", "--base-url", meter.url).finally(meter.close);
  const { prompt, cached, requests } = meter.used;
  const share = Math.round((100 * cached) / prompt);
  const detail = `${share}% of ${prompt} came from the cache, over ${requests} requests at ${server.slots} slots`;
  return [{ label: "prompt tokens read anew, against all", ratio: 1 - cached / prompt, atMost: 0.2, detail }];
}
