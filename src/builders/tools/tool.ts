import * as z from "zod/mini";
import { messageOf, Refusal } from "../../formats/diagnostic.js";
import { fieldsOf, isRecord } from "../../formats/json/is-record.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { plainLine } from "../../formats/plain-text.js";
import type { ToolCall, ToolDefinition } from "../../models/model.js";
import { errorCode } from "../../workspace/project-path.js";

/** Something that a model can call. Its result is what the model is told, unless it is an `End` of the conversation. */
export interface Tool<End = never> extends ToolDefinition {
  call(input: unknown): Promise<string | End>;
}

/** A call that cannot be carried out. The message is for the model, and says what to do instead. */
export class BadCall extends Error {}

export function defineTool<Shape extends z.core.$ZodShape, End = never>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodMiniObject<Shape>>) => Promise<string | NoInfer<End>>,
): Tool<End> {
  const schema = z.object(shape);
  const { $schema, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    parameters,
    async call(input) {
      const parsed = schema.safeParse(asMeant(input, parameters));
      if (parsed.success) return run(parsed.data);
      const fields = [...new Set(parsed.error.issues.map(({ path }) => path.join(".") || "the arguments"))];
      throw new BadCall(
        `missing or of the wrong type: ${fields.join(", ")}. ${name} takes ${JSON.stringify(parameters)}`,
      );
    },
  };
}

/** Models send a list, an object or a number as a string of JSON, and a list of one as its item. Text is never touched. */
function asMeant(given: unknown, schema: unknown): unknown {
  const { type, items, properties } = fieldsOf(schema);
  if (given === undefined || type === undefined || type === "string") return given;
  const value = typeof given === "string" ? decoded(given) : given;
  if (type === "array") return (Array.isArray(value) ? value : [given]).map((item) => asMeant(item, items));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, asMeant(field, fieldsOf(properties)[key])]),
  );
}

function decoded(text: string): unknown {
  try {
    return parseArguments(text);
  } catch {
    return text;
  }
}

/** A bad call gets an answer that begins with "Error:", and ends nothing. */
export async function callTool<End>(tools: readonly Tool<End>[], { name, input }: ToolCall): Promise<string | End> {
  const tool = tools.find((offered) => offered.name === name);
  if (!tool) return `Error: there is no tool ${plainLine(name, 40)}. Use ${tools.map(({ name }) => name).join(", ")}.`;
  try {
    return await tool.call(parseArguments(input));
  } catch (thrown) {
    if (thrown instanceof BadCall || isAboutThePath(thrown)) return `Error: ${messageOf(thrown)}`;
    throw thrown;
  }
}

export const isError = (result: string): boolean => result.startsWith("Error: ");

/** A call in a few words: the tool, and what it is aimed at. */
export function headlineOf({ name, input }: ToolCall): string {
  const { pattern, path, command, summary, reason } = fieldsOf(parseJson(input, name).value);
  const subject = pattern ?? path ?? command ?? summary ?? reason;
  return plainLine(typeof subject === "string" ? `${name} ${subject}` : name, 100);
}

/** Models send null for an argument that they mean to leave out. */
function parseArguments(input: string): unknown {
  try {
    return JSON.parse(input.trim() || "{}", (_, value) => value ?? undefined);
  } catch (thrown) {
    throw new BadCall(`the arguments are not valid JSON: ${messageOf(thrown)}`);
  }
}

const pathFaults = ["unreadable_file", "not_utf8", "file_not_found"];
const pathErrors = ["ENOTDIR", "EISDIR", "EEXIST", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

/** Trouble with the machine is not the model's to mend, and stops the run. */
function isAboutThePath(thrown: unknown): boolean {
  if (thrown instanceof Refusal) return thrown.diagnostics.every(({ code }) => pathFaults.includes(code));
  return pathErrors.includes(errorCode(thrown) ?? "");
}
