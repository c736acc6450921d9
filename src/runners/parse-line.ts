/** A line of a process's JSON output. It has no value if it is plain text, of another shape, or was cut off. */
export function parseLine<T>(schema: { parse(data: unknown): T }, line: string): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
