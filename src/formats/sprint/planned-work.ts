import * as z from "zod/mini";

const document = z.object({ file: z.string(), text: z.string() });

/** What every sprint of a spec is told of the work as a whole. */
export const plannedWorkSchema = z.object({
  /** In starting order. */
  sprints: z.array(z.object({ id: z.string(), title: z.string() })),
  plan: z.optional(document),
  /** The files of the mission's feature, which need not be committed. */
  documents: z.array(document),
});

export type PlannedWork = z.output<typeof plannedWorkSchema>;
