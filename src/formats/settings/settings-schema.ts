import { posix } from "node:path";
import * as z from "zod";
import { needsShape, text } from "./needs-schema.js";
import { readNetworkAddress } from "./network-address.js";
import { serverAddress } from "./server-address.js";

export const settingsVersion = 1;

export const builderSettings = ["auto", "tools", "plan"] as const;

// Each message ends the sentence "<setting> must be …". Flags and variables are text, so each type also reads text.

/** A command copied from a web page may hold non-breaking spaces, at which a shell does not split. */
const command = text("a command").transform((typed) => typed.replaceAll("\u00A0", " "));

const agent = text("an agent's name or command").pipe(command);

const countError = "a whole number above 0";
const count = z.preprocess(
  (value) => (typeof value === "string" ? Number(value) : value),
  z.int(countError).positive(countError),
);

const amountError = "a number above 0, such as 2.5";
const amount = z.preprocess(
  (value) => (typeof value === "string" ? Number(value) : value),
  z.number(amountError).positive(amountError),
);

const priceError =
  "US dollars for a million tokens in and out, such as 3,15, and perhaps for cache reads and writes, as in 3,15,0.3,3.75";
const dollars = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value.trim().replace(/^\$/, "")) : value),
  z.number(priceError).nonnegative(priceError),
);
const price = z
  .preprocess(
    (value) => (typeof value === "string" ? value.split(",") : value),
    z.tuple([dollars, dollars, dollars.optional(), dollars.optional()], priceError),
  )
  .transform(([input, output, cacheRead, cacheWrite]) => ({
    input,
    output,
    ...(cacheRead !== undefined && { cacheRead }),
    ...(cacheWrite !== undefined && { cacheWrite }),
  }));

const temperatureError = "a number from 0 to 2";
const temperature = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
  z.number(temperatureError).min(0, temperatureError).max(2, temperatureError),
);

const onOff = z.union([z.boolean(), z.stringbool(), z.literal([0, 1]).transform(Boolean)], "true or false");

const addressError = "an address such as http://localhost:1234/v1, with no password or query in it";
const address = z.string(addressError).transform(serverAddress).pipe(z.string(addressError));

const variableError = "the name of an environment variable, not its value";
const variable = z
  .string(variableError)
  .trim()
  .regex(/^[A-Z_]\w*$/i, variableError);

const networkError = "HOST, HOST:PORT or all, such as localhost:5432";
const networkAddress = text(networkError).refine(readNetworkAddress, networkError);

/** One item may stand for a list of one, and a dash with nothing after it is no item. */
function listOf<Item extends z.ZodType>(item: Item, separator?: string): z.ZodType<z.output<Item>[]> {
  const items = (value: unknown): unknown[] =>
    separator && typeof value === "string" ? value.split(separator).map((each) => each.trim()) : [value];
  return z.preprocess(
    (value) =>
      [value]
        .flat()
        .flatMap(items)
        .filter((each) => each !== null && each !== ""),
    z.array(item),
  );
}

/** A list for which no item at all means that it is not set. */
function someOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[] | undefined> {
  return listOf(item, ",").transform((items) => (items.length > 0 ? items : undefined));
}

const isOff = (value: unknown): boolean =>
  value === false || (typeof value === "string" && /^(off|no|none)$/i.test(value));

const folderError = "a folder inside the project, such as apps/web";
const folder = text(folderError)
  .transform((typed) => posix.join(typed, ".").replace(/(?<=.)\/$/, ""))
  .refine((inside) => !/^(\/|\.\.(\/|$))/.test(inside), folderError);

export const gateSchema = z.object(
  {
    command,
    name: text("a suite's name").optional(),
    folder: folder.optional(),
    runner: text("the name of a test runner").optional(),
    junit: text("the path of a JUnit report").optional(),
  },
  "a command, or false",
);

const asMap = (value: unknown): unknown => (typeof value === "string" ? { command: value } : value);
const oneGate = z.preprocess(asMap, gateSchema);
const severalGates = z.array(oneGate).min(1, "a command, a list of them, or false");

/** Not a union, so that a fault in a gate is reported at its own field. */
const gate = z
  .unknown()
  .transform((value, context) => {
    if (isOff(value)) return false;
    const { data, error } = (Array.isArray(value) ? severalGates : oneGate).safeParse(value, { reportInput: true });
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
    return data ?? z.NEVER;
  })
  .optional();

export const gatesSchema = z.object(
  { test: gate, typecheck: gate, lint: gate, build: gate },
  "a map from gates to commands",
);

export const roleSchema = z.object(
  {
    baseUrl: someOf(address).optional(),
    model: text("a model's name").optional(),
    apiKeyEnv: someOf(variable).optional(),
    concurrency: count.optional(),
    contextTokens: count.optional(),
    price: price.optional(),
    temperature: temperature.optional(),
  },
  "a map with keys such as baseUrl and model",
);

export const settingsSchema = z.object(
  {
    version: count.optional(),
    ...roleSchema.shape,
    planner: roleSchema.optional(),
    stronger: roleSchema.optional(),
    builder: z.enum(builderSettings, "auto, tools or plan").optional(),
    agent: agent.optional(),
    plannerAgent: agent.optional(),
    agentTurns: count.optional(),
    agentMinutes: amount.optional(),
    maxTokens: count.optional(),
    maxUsd: amount.optional(),
    maxMinutes: amount.optional(),
    discover: z.preprocess((value) => (isOff(value) ? [] : value), listOf(address, ",")).optional(),
    sandbox: onOff.optional(),
    deep: onOff.optional(),
    passEnv: listOf(variable, ",").optional(),
    allowNet: listOf(networkAddress, ",").optional(),
    allowRead: listOf(text("a path")).optional(),
    maxMemoryMb: count.optional(),
    maxProcesses: count.optional(),
    ...needsShape,
    gates: gatesSchema.optional(),
    setup: command.optional(),
    format: z
      .preprocess(
        (value) => (isOff(value) ? false : value),
        z.union([z.literal(false), command], "a command, or false"),
      )
      .optional(),
    carry: listOf(text("a path")).default([]),
    knownFailures: listOf(text("a test's name")).default([]),
    gateTimeoutSeconds: count.optional(),
    recordProofs: onOff.optional(),
  },
  "a map of `key: value` lines",
);

export type RoleFields = z.output<typeof roleSchema>;
export type SettingsFile = z.output<typeof settingsSchema>;
