import type { Diagnostic } from "../diagnostic.js";
import type { Reading } from "../reading.js";
import { checkDependencies } from "../rules/check-dependencies.js";
import type { SprintContract } from "./sprint-contract-schema.js";

/** Repeated ids and cycles among contracts, each reported in the file that has it. */
export function checkSprintOrder(readings: Reading<SprintContract>[], exists: (id: string) => boolean): Diagnostic[] {
  const ids = new Set(readings.map(({ value }) => value?.contractId));
  const graph = readings.flatMap(({ value }, index) => {
    if (value === undefined) return [];
    const { contractId: id, dependsOn } = value;
    return [{ id, dependsOn, idPath: [index, "contractId"], listPath: [index, "dependsOn"] }];
  });
  const elsewhere = [...new Set(graph.flatMap(({ dependsOn }) => dependsOn))]
    .filter((id) => !ids.has(id) && exists(id))
    .map((id) => ({ id, dependsOn: [], idPath: [], listPath: [] }));
  return checkDependencies("sprint", [...graph, ...elsewhere]).map(({ path: [index, ...path], ...finding }) => ({
    ...finding,
    ...readings[Number(index)]?.locate(path),
  }));
}
