/** An immutable table keyed by whole numbers (a binary trie). Each change shares all but O(log n) of the old one. */
export type Table<Value> = { value?: Value; even?: Table<Value>; odd?: Table<Value> } | undefined;

export function get<Value>(table: Table<Value>, key: number): Value | undefined {
  return key === 0 || !table ? table?.value : get(key % 2 ? table.odd : table.even, key >> 1);
}

export function set<Value>(table: Table<Value>, key: number, value: Value): Table<Value> {
  if (key === 0) return { ...table, value };
  const side = key % 2 ? "odd" : "even";
  return { ...table, [side]: set(table?.[side], key >> 1, value) };
}
