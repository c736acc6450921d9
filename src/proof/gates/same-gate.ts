import type { Gate } from "./gate.js";
import { mapCommands } from "./map-commands.js";

/** Whether two gates run the same thing, however they are spelled and whichever scripts they go through. */
export function sameGate(a: Gate | undefined, b: Gate | undefined): boolean {
  const essence = (gate: Gate | undefined) =>
    gate && JSON.stringify([mapCommands(gate.script, (words) => words.join(" ")).trim(), gate.runner, gate.junit]);
  // A package that comes or goes changes no gate. What became of its tests is judged elsewhere.
  const packagesAgree = Object.entries(a?.packages ?? {}).every(([key, text]) => (b?.packages?.[key] ?? text) === text);
  return essence(a) === essence(b) && packagesAgree;
}
