import * as z from "zod/mini";
import { safeId } from "../formats/rules/fields.js";
import { specSchema } from "../formats/spec/spec-schema.js";
import { plannedWorkSchema } from "../formats/sprint/planned-work.js";
import { sprintContractSchema } from "../formats/sprint/sprint-contract-schema.js";
import { type Criterion, gateNames, verdicts } from "../formats/verdict.js";
import { claimSchema, objectId } from "../journal/events.js";
import type { Ticket } from "./ticket.js";

export const spentSchema = z.object({ tokens: z.number(), usd: z.number() });

/** A field that is not named here would be dropped, and a worker would then ask for less. */
const criterion = z.object({
  id: z.string(),
  source: z.optional(z.string()),
  text: z.string(),
  feature: z.string(),
  mustHave: z.boolean(),
  testIds: z.array(z.array(z.string())),
  method: z.enum([...gateNames, "suite", "manual"]),
  needsBrowser: z.optional(z.boolean()),
  preservesBehaviour: z.optional(z.boolean()),
} satisfies Record<keyof Criterion, unknown>);

/** With no path of a contract's file: nothing from the remote says where to write. */
const sprint = z.object({
  id: safeId,
  title: z.string(),
  description: z.string(),
  dependsOn: z.array(z.string()),
  contract: sprintContractSchema,
  criteria: z.array(criterion),
  answers: z.array(z.object({ question: z.string(), answer: z.string() })),
  feedback: z.optional(z.array(z.string())),
  inputHash: z.string(),
  setUp: z.optional(z.object({ serves: z.boolean() })),
});

const landing = z.object({ commit: objectId, inputHash: z.string(), verdict: z.enum(verdicts), origin: objectId });

/** What a client asks of a fleet. It names no server, key, command to run or exemption: those are each worker's own. */
export const orderSchema = z.object({
  runId: safeId,
  spec: specSchema,
  planned: z.optional(plannedWorkSchema),
  sprints: z.array(sprint),
  /** The ids of the sprints to build. */
  open: z.array(z.string()),
  /** Where the branch was. */
  tip: objectId,
  landed: z.array(z.tuple([z.string(), landing])),
  /** Shown to the planner. */
  tests: z.object({ testCommand: z.optional(z.string()), runner: z.optional(z.string()) }),
  hint: z.optional(z.string()),
  deep: z.optional(z.boolean()),
  offline: z.optional(z.boolean()),
  testsChanged: z.optional(claimSchema.shape.testsChanged),
  allowChange: z.optional(z.array(z.string())),
  /** Absent when each worker chooses. */
  builder: z.optional(z.enum(["tools", "plan"])),
  budget: z.partial(spentSchema),
  spent: spentSchema,
  milliseconds: z.optional(z.number()),
});

export type Order = z.output<typeof orderSchema>;

/** An order that is on the remote. */
export type PlacedOrder = Order & { commit: string };

export function ticketOf({ spec, commit, sprints, open, spent, milliseconds }: PlacedOrder): Ticket {
  const listed = sprints.filter(({ id }) => open.includes(id)).map(({ id, dependsOn }) => ({ id, dependsOn }));
  return { specId: spec.specId, order: commit, sprints: listed, spent, milliseconds };
}
