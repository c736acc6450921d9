import fc from "fast-check";
import { expect, test } from "vitest";
import { layOut } from "./lay-out.js";

const graphs = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 40 })
  .map((picks) => picks.map((some, id) => ({ id, dependsOn: id === 0 ? [] : some.map((n) => n % id) })).reverse());

test("each node has a place of its own, inside the frame and right of its dependencies", () => {
  fc.assert(
    fc.property(graphs, fc.constantFrom(3, Infinity), (graph, maxRows) => {
      const { nodes, width, height, nodeWidth, nodeHeight } = layOut(graph, { maxRows });
      const columns = new Map(nodes.map(({ id, column }) => [id, column]));
      expect(new Set(nodes.map(({ x, y }) => `${x} ${y}`)).size).toBe(graph.length);
      expect(nodes.every(({ x, y, row }) => x + nodeWidth <= width && y + nodeHeight <= height && row < maxRows)).toBe(
        true,
      );
      expect(graph.every(({ id, dependsOn }) => dependsOn.every((on) => columns.get(on) < columns.get(id)))).toBe(true);
    }),
    { seed: 7 },
  );
});

test("a graph that is too wide runs downward, with each edge from the foot of one node to the head of the next", () => {
  fc.assert(
    fc.property(graphs, (graph) => {
      const { nodes, edges, width, nodeWidth, nodeHeight, downward } = layOut(graph, { maxWidth: 600 });
      expect(nodes.every(({ x }) => x + nodeWidth <= width && width <= 600)).toBe(true);
      for (const { from, to, path } of downward ? edges : []) {
        const [above, below] = [from, to].map((end) => nodes.find(({ id }) => id === end));
        const [foot, head] = [
          `${above.x + nodeWidth / 2} ${above.y + nodeHeight}`,
          `${below.x + nodeWidth / 2} ${below.y}`,
        ];
        expect(path).toMatch(new RegExp(`^M${foot}C[^H]* ${head}$`));
      }
    }),
    { seed: 7, numRuns: 30 },
  );
});

test("a cycle or an unknown dependency loses no node", () => {
  const { nodes } = layOut([
    { id: 1, dependsOn: [2] },
    { id: 2, dependsOn: [1] },
    { id: 3, dependsOn: [9] },
  ]);
  expect(nodes.map(({ id }) => id)).toEqual([3, 1, 2]);
});
