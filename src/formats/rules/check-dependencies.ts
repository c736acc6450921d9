import type { Finding, Path } from "../reading.js";
import { suggestChoice } from "./suggest-choice.js";

type Id = string | number;

interface Dependant {
  id: Id;
  dependsOn: readonly Id[];
  /** Where its id and its list of dependencies are written. */
  idPath: Path;
  listPath: Path;
}

/** Repeated ids, unknown dependencies and a cycle, in linear time. `noun` names one of the nodes: "step". */
export function checkDependencies(noun: string, nodes: Dependant[]): Finding[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const unknown = nodes.flatMap(({ id, dependsOn, listPath }) =>
    dependsOn.flatMap((needed, index): Finding[] => {
      if (byId.has(needed)) return [];
      const others = nodes.slice(0, 20).flatMap((node) => (node.id === id ? [] : [node.id]));
      const message = `${noun} ${id} depends on ${noun} ${needed}, which does not exist`;
      const fix = others.length > 0 ? suggestChoice(needed, others) : "remove the dependency";
      return [{ severity: "error", code: "unknown_dependency", path: [...listPath, index], message, fix }];
    }),
  );
  const repeated = checkUnique(noun, nodes);
  return [...repeated, ...unknown, ...(repeated.length > 0 ? [] : firstCycle(noun, byId))];
}

export function checkUnique(noun: string, nodes: Pick<Dependant, "id" | "idPath">[]): Finding[] {
  const seen = new Set<Id>();
  return nodes.flatMap(({ id, idPath }): Finding[] => {
    if (seen.size < seen.add(id).size) return [];
    const message = `there is already a ${noun} ${id}`;
    return [{ severity: "error", code: "duplicate_id", path: idPath, message, fix: `give each ${noun} its own id` }];
  });
}

/** A depth-first walk on a stack of its own, since a chain may be longer than the call stack is deep. */
function firstCycle(noun: string, byId: Map<Id, Dependant>): Finding[] {
  const states = new Map<Dependant, "open" | "done">();
  for (const start of byId.values()) {
    const trail = states.has(start) ? [] : [{ node: start, next: 0 }];
    for (let top = trail.at(-1); top !== undefined; top = trail.at(-1)) {
      const index = top.next++;
      const id = top.node.dependsOn[index];
      states.set(top.node, id === undefined ? "done" : "open");
      if (id === undefined) trail.pop();
      const needed = id === undefined ? undefined : byId.get(id);
      if (needed === undefined || states.get(needed) === "done") continue;
      if (states.get(needed) === "open") {
        const ring = trail.slice(trail.findIndex(({ node }) => node === needed)).map(({ node }) => node.id);
        return [cycle(noun, [top.node.id, ...ring], [...top.node.listPath, index])];
      }
      trail.push({ node: needed, next: 0 });
    }
  }
  return [];
}

function cycle(noun: string, ring: Id[], path: Path): Finding {
  const chain = (ring.length > 10 ? [...ring.slice(0, 5), "…", ...ring.slice(-3)] : ring).join(" → ");
  const message = `${noun} ${ring[0]} depends on itself: ${chain}`;
  return { severity: "error", code: "dependency_cycle", path, message, fix: "remove one of these dependencies" };
}
