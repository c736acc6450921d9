import { isRecord } from "../../formats/json/is-record.js";
import type { ToolCall, ToolDefinition } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";

/** Servers make grammars of these schemas too. An empty list is left out, since some refuse one. */
export function sendableTools(tools: ToolDefinition[] | undefined): ToolDefinition[] | undefined {
  if (!tools?.length) return undefined;
  return tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parameters: simplifySchema(parameters),
  }));
}

/** A model may call a tool by a name that its own API would refuse in the next request. */
export function sendableName({ name }: Pick<ToolCall, "name">): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
}

/** Servers refuse a conversation in which a call's arguments are no JSON object, so any others go back inside one. */
export function sendableInput({ input }: ToolCall): object {
  try {
    const parsed: unknown = JSON.parse(input.trim() || "{}", (_, value: unknown) =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value,
    );
    return isRecord(parsed) ? parsed : { malformed: input };
  } catch {
    return { malformed: input };
  }
}
