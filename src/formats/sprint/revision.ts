/** A new criterion has no id and no `before`, and a dropped one no `after`. A heading is reworded under its own name. */
export interface Rewording {
  sprint: string;
  criterion?: string;
  before?: string;
  after?: string;
}

/** These reach a commit's message and a pull request, so they must not outlive what they say. */
export const headings = ["title", "description"] as const;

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
