import { isRecord } from "../../formats/json/is-record.js";

/** Our server's entry, followed by whatever flags the user put after `mcp` in the one that is there. */
export function keepFlags(entry: Record<string, unknown>, present: unknown): Record<string, unknown> {
  const fields = Object.entries(entry).map(([field, ours]) => {
    const theirs = isRecord(present) ? present[field] : undefined;
    const isCommand = Array.isArray(ours) && Array.isArray(theirs) && theirs.includes("mcp");
    return [field, isCommand ? [...ours, ...theirs.slice(theirs.indexOf("mcp") + 1)] : ours];
  });
  return Object.fromEntries(fields);
}
