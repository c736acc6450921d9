import * as z from "zod";

export const serviceKinds = ["postgres", "mysql", "redis"] as const;
export type KindName = (typeof serviceKinds)[number];

// Each message ends the sentence "<setting> must be …".
export const text = (what: string): z.ZodString => z.string(what).trim().min(1, what);

const nameError = "a name of letters, digits, dots, dashes and underscores";
const name = z.string(nameError).regex(/^\w[\w.-]*$/, nameError);

const portError = "a port from 1024 to 65535";
const port = z.preprocess(
  (value) => (typeof value === "string" ? Number(value) : value),
  z.int(portError).min(1024, portError).max(65535, portError),
);

/** One item may stand for a list of one, and `false` for an empty one. */
const oneOrMore = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => (value === false ? [] : [value].flat()), z.array(item));

const service = z.preprocess(
  (value) => (typeof value === "string" ? { kind: value } : value),
  z.object(
    {
      kind: z.enum(serviceKinds, "postgres, mysql or redis"),
      host: oneOrMore(name).optional(),
      port: oneOrMore(port).optional(),
      user: oneOrMore(name).optional(),
      database: oneOrMore(name).optional(),
    },
    "postgres, mysql or redis, or a map with a kind",
  ),
);

const step = z.preprocess(
  (value) => (typeof value === "string" ? { command: value } : value),
  z.object(
    { command: text("a command"), folder: text("a folder of the project").optional() },
    "a command, or a map with a command and a folder",
  ),
);

const value = z.preprocess(
  (typed) => (typeof typed === "number" || typeof typed === "boolean" ? String(typed) : (typed ?? "")),
  z.string("text"),
);

/** What a project's tests need around them. A key that is set replaces what would be detected for it, but `env` adds. */
export const needsShape = {
  services: oneOrMore(service).optional(),
  env: z.record(z.string().regex(/^[A-Z_]\w*$/i), value, "a map from variables' names to their values").optional(),
  prepare: oneOrMore(step).optional(),
};
