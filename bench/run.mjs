// Runs every `<name>.bench.mjs` here, or the named ones. Each exports `measure(project)`, which resolves to rows of
// { label, ratio, atMost, detail }. A ratio compares two timings of the same run, so it carries over to other machines.
import { readdirSync } from "node:fs";
import { createProject } from "./create-project.mjs";

const suffix = ".bench.mjs";
const known = readdirSync(import.meta.dirname).flatMap((file) =>
  file.endsWith(suffix) ? file.slice(0, -suffix.length) : [],
);
const named = process.argv.slice(2);
const unknown = named.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(", ")}. Use one of: ${known.join(", ")}`);
  process.exit(2);
}

for (const name of named.length > 0 ? named : known) {
  console.log(name);
  const { measure } = await import(`./${name}${suffix}`);
  const project = createProject();
  try {
    for (const { label, ratio, atMost, detail, skipped } of await measure(project)) {
      if (skipped) {
        console.log(`  not measured: ${skipped}`);
        continue;
      }
      const met = ratio <= atMost;
      console.log(`  ${met ? "ok  " : "MISS"}  ${ratio.toFixed(2)}x (target: at most ${atMost}x)  ${label}: ${detail}`);
      if (!met) process.exitCode = 1;
    }
  } finally {
    project.remove();
  }
}
