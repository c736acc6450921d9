import { runScripted } from "./serve-script.mjs";
import { slowModel, writeSprints } from "./write-sprints.mjs";

export async function measure(project) {
  const specIds = { 1: "spec-20260102-serial", 4: "spec-20260102-parallel" };
  writeSprints(project, Object.values(specIds));

  const run = (slots) => runScripted(project, [specIds[slots], "--strict", "--concurrency", `${slots}`], slowModel);
  // The parallel run goes first, so that any cache favours the other.
  const [parallel, serial] = [await run(4), await run(1)];
  const detail = `${parallel.seconds.toFixed(0)} s against ${serial.seconds.toFixed(0)} s`;
  return [
    {
      label: "eight sprints at 4 slots, against one at a time",
      ratio: parallel.seconds / serial.seconds,
      atMost: 0.35,
      detail,
    },
  ];
}
