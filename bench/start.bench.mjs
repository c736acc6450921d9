import { range, specOf } from "./documents.mjs";
import { median } from "./median.mjs";

const rounds = 21;

/** Each command takes turns with bare Node, so that they share the machine's moods. */
export function measure(project) {
  const specIds = range(10).map((n) => `spec-20260102-multiples-${n}`);
  for (const specId of specIds) project.write({ [`.bober/specs/${specId}.json`]: specOf(specId, 8) });
  project.commit();
  project.specproof("new", "Multiples");

  return [["status"], ["next"], ["check", `.bober/specs/${specIds[0]}.json`]].map((args) => {
    const pairs = range(rounds).map(() => [project.specproof(...args), project.run(process.execPath, "-e", "0")]);
    const [ours, bare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side].seconds * 1000)));
    const detail = `${ours.toFixed(0)} ms against ${bare.toFixed(0)} ms`;
    return { label: `${args[0]}, against node -e 0`, ratio: ours / bare, atMost: 7, detail };
  });
}
