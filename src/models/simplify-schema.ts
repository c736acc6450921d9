type Schema = Record<string, unknown>;

/** What gives a value its shape. Patterns, formats and bounds break grammars, or are refused by some API. */
const kept = new Set(["type", "description", "enum", "const", "required", "$ref"]);
/** A grammar spells out each item of a bounded list, so only a low bound is kept. A small model needs it to stop. */
const shortList = 16;
const schemaMaps = new Set(["properties", "$defs", "definitions"]);
const nested = new Set(["items", "prefixItems", "additionalProperties", "allOf"]);

/** A looser schema that every server can follow. Whoever asked still validates the reply against the full one. */
export function simplifySchema(schema: Schema, alternatives: "anyOf" | "oneOf" = "anyOf"): Schema {
  const simplifyAny = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(simplifyAny);
    return isSchema(value) ? simplifySchema(value, alternatives) : value;
  };
  const simple: Schema = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (kept.has(keyword)) simple[keyword] = value;
    else if (keyword === "minItems") simple.minItems = Math.min(Number(value), 1);
    else if (keyword === "maxItems" && Number(value) <= shortList) simple.maxItems = value;
    else if (keyword === "anyOf" || keyword === "oneOf") simple[alternatives] = simplifyAny(value);
    else if (nested.has(keyword)) simple[keyword] = simplifyAny(value);
    else if (schemaMaps.has(keyword) && isSchema(value)) {
      simple[keyword] = Object.fromEntries(Object.entries(value).map(([name, each]) => [name, simplifyAny(each)]));
    }
  }
  return simple;
}

function isSchema(value: unknown): value is Schema {
  return typeof value === "object" && value !== null;
}

/** The schema of an object with all of these properties and no others, as a server's strict mode demands. */
export function closedObject(properties: Record<string, object>): Record<string, unknown> {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
