// Fails when a folder of src/ imports from one that is not below it, a pure folder reaches the outside world,
// or files import each other in a circle.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { parseSync } from "oxc-parser";

/** Top to bottom. Folders on one line may not import each other. */
const layers = [
  ["cli"],
  ["mcp", "web", "fleet"],
  ["actions"],
  ["report", "agents"],
  ["missions"],
  ["sprints"],
  ["runs"],
  ["builders"],
  ["proof"],
  ["runners"],
  ["models"],
  ["languages"],
  ["environment"],
  ["config", "journal"],
  ["workspace"],
  ["schedule"],
  ["formats"],
];
const pure = ["schedule", "formats"];
const pureBuiltins = ["node:path", "node:crypto", "node:util"];

const root = process.argv[2] ?? "src";
const depth = (folder) => layers.findIndex((layer) => layer.includes(folder));
const folderOf = (file) => path.relative(root, file).split(path.sep)[0];

function importsOf(file) {
  const text = readFileSync(file, "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [
    ...staticImports.map((entry) => entry.moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap((entry) => entry.moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest }) => text.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ];
}

function faultsOf(file) {
  const from = folderOf(file);
  if (depth(from) < 0) return [`${file}: ${from} is not a folder of the architecture`];
  return importsOf(file).flatMap((specifier) => {
    if (!specifier.startsWith(".")) {
      const impure = pure.includes(from) && specifier.startsWith("node:") && !pureBuiltins.includes(specifier);
      return impure ? [`${file}: ${from} is pure and may not import ${specifier}`] : [];
    }
    const to = folderOf(path.join(path.dirname(file), specifier));
    return to === from || depth(to) > depth(from) ? [] : [`${file}: ${from} may not import from ${to}`];
  });
}

/** Types count too: a reader has to follow them as well. */
function findCircles(files) {
  const byStem = new Map(files.map((file) => [file.replace(/\.tsx?$/, ".js"), file]));
  const seen = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) return [`a circle: ${[...trail.slice(trail.indexOf(file)), file].join(" > ")}`];
    if (seen.has(file)) return [];
    seen.add(file);
    const imported = importsOf(file).flatMap((specifier) => byStem.get(path.join(path.dirname(file), specifier)) ?? []);
    return [...new Set(imported)].flatMap((next) => visit(next, [...trail, file]));
  }
  return files.flatMap((file) => visit(file, []));
}

const files = readdirSync(root, { recursive: true })
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
  .map((file) => path.join(root, file));
const faults = [...files.flatMap(faultsOf), ...findCircles(files)];
console.log(faults.join("\n") || `Imports point downwards in all ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
