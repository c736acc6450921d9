import { toJSONSchema } from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { knownFormats } from "../formats/known-formats.js";
import { shown, suggestChoice } from "../formats/rules/suggest-choice.js";
import { type Outcome, outcome } from "./outcome.js";

export interface SchemaOptions {
  /** spec, sprint, plan, builder, validation, settings, mission or template. */
  format: string;
}

export interface SchemaOutcome extends Outcome {
  schema: Record<string, unknown>;
}

/** A format's JSON Schema, made from the definition that `check` uses. Draft 7 is the one that every editor reads. */
export async function schema({ format: name }: SchemaOptions): Promise<SchemaOutcome> {
  const format = knownFormats.find((known) => known.name === name);
  if (format === undefined) {
    const names = knownFormats.map((known) => known.name);
    throw new Refusal(
      error("unknown_format", `there is no format ${shown(name)}`, { fix: suggestChoice(name, names) }),
    );
  }
  const generated = toJSONSchema(await format.definition(), {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema }) {
      if (!format.closed && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return { ...outcome(0), schema: { $schema: generated.$schema, title: format.title, ...generated } };
}
