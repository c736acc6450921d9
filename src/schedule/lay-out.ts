export interface GraphNode<Id> {
  id: Id;
  dependsOn: readonly Id[];
}

export interface LayoutOptions {
  nodeWidth?: number;
  nodeHeight?: number;
  columnGap?: number;
  rowGap?: number;
  /** A layer with more nodes than this wraps into further columns. */
  maxRows?: number;
  /** A graph that would be wider runs from top to bottom instead. */
  maxWidth?: number;
}

/** `x` and `y` are the top left corner. */
export interface PlacedNode<Id> {
  id: Id;
  column: number;
  row: number;
  x: number;
  y: number;
}

export interface GraphLayout<Id> {
  width: number;
  height: number;
  nodeWidth: number;
  nodeHeight: number;
  /** It runs from top to bottom, so its columns lie across the page. */
  downward: boolean;
  /** Column by column. */
  nodes: PlacedNode<Id>[];
  /** `path` is SVG path data, from the dependency to its dependant. */
  edges: { from: Id; to: Id; path: string }[];
}

/**
 * Places a graph left to right, each node right of all that it depends on and as level with them as there is room.
 * It takes one pass and one sort a layer. Unknown dependencies are ignored; a cycle's nodes share the last layer.
 */
export function layOut<Id>(graph: readonly GraphNode<Id>[], options: LayoutOptions = {}): GraphLayout<Id> {
  const { nodeWidth = 180, nodeHeight = 44, columnGap = 48, rowGap = 14, maxRows = Infinity } = options;
  const { maxWidth = Infinity } = options;
  const across = layAcross(graph, { nodeWidth, nodeHeight, columnGap, rowGap, maxRows });
  if (across.width <= maxWidth) return across;
  const abreast = Math.max(1, Math.floor(maxWidth / (nodeWidth + rowGap)));
  const turned = { nodeWidth: nodeHeight, nodeHeight: nodeWidth, columnGap: 2 * rowGap, rowGap, maxRows: abreast };
  const { width, height, nodes, edges } = layAcross(graph, turned);
  return {
    ...{ width: height, height: width + rowGap, nodeWidth, nodeHeight, downward: true },
    nodes: nodes.map((node) => ({ ...node, x: node.y, y: node.x })),
    edges: edges.map((edge) => ({ ...edge, path: edge.path.replace(/([\d.]+) ([\d.]+)/g, "$2 $1").replace("H", "V") })),
  };
}

function layAcross<Id>(
  graph: readonly GraphNode<Id>[],
  { nodeWidth, nodeHeight, columnGap, rowGap, maxRows }: Required<Omit<LayoutOptions, "maxWidth">>,
): GraphLayout<Id> {
  const known = new Set(graph.map(({ id }) => id));
  const needs = new Map(graph.map(({ id, dependsOn }) => [id, [...new Set(dependsOn)].filter((on) => known.has(on))]));
  const placed = new Map<Id, PlacedNode<Id>>();
  const placedNeeds = (id: Id): PlacedNode<Id>[] => (needs.get(id) ?? []).flatMap((on) => placed.get(on) ?? []);
  let columns = 0;
  let rows = 0;

  for (const layer of listLayers(needs)) {
    const wishes = layer.map((id) => ({ id, wish: meanRow(placedNeeds(id)) })).sort((a, b) => a.wish - b.wish);
    for (let first = 0; first < wishes.length; first += maxRows, columns++) {
      const column = wishes.slice(first, first + maxRows);
      rows = Math.max(rows, column.length);
      let row = -1;
      for (const [index, { id, wish }] of column.entries()) {
        row = Math.max(row + 1, Math.min(Math.floor(wish), rows - column.length + index));
        placed.set(id, {
          id,
          column: columns,
          row,
          x: columns * (nodeWidth + columnGap),
          y: row * (nodeHeight + rowGap),
        });
      }
    }
  }

  function curve(from: PlacedNode<Id>, to: PlacedNode<Id>): string {
    const [left, start, end] = [from.x + nodeWidth, from.y + nodeHeight / 2, to.y + nodeHeight / 2];
    const bend = (x: number, y: number): string => `C${x + columnGap / 2} ${y} ${x + columnGap / 2}`;
    if (to.column - from.column <= 1) return `M${left} ${start}${bend(left, start)} ${end} ${to.x} ${end}`;
    // A long edge runs in the gap below a row, so that it never seems to touch the nodes that it passes.
    const lane = from.y + nodeHeight + rowGap / 2;
    const last = to.x - columnGap;
    return `M${left} ${start}${bend(left, start)} ${lane} ${left + columnGap} ${lane}H${last}${bend(last, lane)} ${end} ${to.x} ${end}`;
  }

  const nodes = [...placed.values()];
  return {
    width: Math.max(0, columns * (nodeWidth + columnGap) - columnGap),
    height: rows * (nodeHeight + rowGap),
    nodeWidth,
    nodeHeight,
    downward: false,
    nodes,
    edges: nodes.flatMap((to) =>
      placedNeeds(to.id).map((from) => ({ from: from.id, to: to.id, path: curve(from, to) })),
    ),
  };
}

function meanRow(nodes: readonly { row: number }[]): number {
  return nodes.reduce((sum, { row }) => sum + row, 0) / Math.max(1, nodes.length);
}

function listLayers<Id>(needs: Map<Id, Id[]>): Id[][] {
  const waiting = new Map([...needs].map(([id, on]) => [id, on.length]));
  const dependants = new Map([...needs.keys()].map((id): [Id, Id[]] => [id, []]));
  for (const [id, on] of needs) for (const need of on) dependants.get(need)?.push(id);

  const layers: Id[][] = [];
  let layer = [...needs.keys()].filter((id) => waiting.get(id) === 0);
  while (layer.length > 0) {
    layers.push(layer);
    for (const id of layer) waiting.delete(id);
    layer = layer
      .flatMap((id) => dependants.get(id) ?? [])
      .filter((id) => waiting.set(id, (waiting.get(id) ?? 0) - 1).get(id) === 0);
  }
  return waiting.size > 0 ? [...layers, [...waiting.keys()]] : layers;
}
