/** A new criterion has no id and no `before`, and a dropped one no `after`. */
export interface Rewording {
  sprint: string;
  criterion?: string;
  before?: string;
  after?: string;
}

/** What feedback comes to, for a person to approve. */
export interface Revision {
  /** Given back as `approve`, it approves this very revision. */
  id: string;
  feedback: string;
  sprints: { id: string; title: string }[];
  rewordings: Rewording[];
}

/** Each sprint, and under it each criterion before and after. */
export function describeRevision({ sprints, rewordings }: Revision): string[] {
  return sprints.flatMap(({ id, title }) => [
    `Revise: ${title}`,
    ...rewordings
      .filter(({ sprint }) => sprint === id)
      .flatMap(({ criterion = "new", before, after }) => [
        ...(before === undefined ? [] : [`- ${criterion}: ${before}`]),
        ...(after === undefined ? [] : [`+ ${criterion}: ${after}`]),
      ]),
  ]);
}
