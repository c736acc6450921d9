import * as z from "zod/mini";
import { showWords } from "../../builders/describe-feedback.js";
import { plainLine } from "../../formats/plain-text.js";
import { isTestable, unmarked } from "../../formats/spec/criterion-marks.js";
import { headings, type Rewording } from "../../formats/sprint/revision.js";
import type { Sprint } from "../../formats/sprint/sprint-contract-schema.js";
import { askUntilValid, type Checked, feedBack } from "../../models/ask-until-valid.js";
import type { Message, Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { readJsonReply } from "../../models/replies/read-json-reply.js";
import { gaveUp, maxAttempts, type Planner } from "./planning.js";

/** The ids of the sprints that feedback concerns, and what it changes in their criteria. */
export interface RevisionDraft {
  sprints: string[];
  rewordings: Rewording[];
}

/** A sprint that feedback may concern, with the files of its commit. */
export type Reviewed = Pick<Sprint, "id" | "title" | "description" | "criteria" | "feedback"> & { files: string[] };

const replySchema = z.object({
  sprints: z.array(z.int()),
  changes: z.array(
    z.object({
      action: z.enum(["reword", "add", "drop"]),
      sprint: z.int(),
      criterion: z._default(z.string(), ""),
      text: z._default(z.string(), ""),
    }),
  ),
});

const longestCriterion = 1000;

/** Asks the planner both questions at once. It gives the reply, for `readRevision`. */
export async function askForRevision(planner: Planner, sprints: Reviewed[], feedback: string): Promise<string | Stop> {
  const described = sprints.map((sprint, index) =>
    [
      `## Sprint ${index + 1}: ${plainLine(sprint.title)}`,
      `Files: ${plainLine(sprint.files.join(", "), 1000) || "none yet"}`,
      ...[...headingsOf(sprint), ...sprint.criteria].map(({ id, text }) => `- ${id}: ${text}`),
    ].join("\n"),
  );
  const opening: Message[] = [
    { role: "system", content: readPrompt("revise/instructions") },
    { role: "user", content: [...described, "## The feedback", showWords(feedback)].join("\n\n") },
  ];
  const schema = { name: "revision", schema: z.toJSONSchema(replySchema) };
  const end = await askUntilValid<string>({
    attempts: maxAttempts,
    ask(attempt, last) {
      const messages = [...opening, ...feedBack(last, "build/repair", planner.contextTokens / 2)];
      return planner.ask({ messages, schema, temperature: attempt * 0.3, expectedTokens: 500 });
    },
    read(text) {
      const read = readRevision(text, sprints);
      return "value" in read ? { value: text } : read;
    },
  });
  if ("problems" in end)
    return gaveUp("revision", end.problems, "name a stronger --planner-model, or add --sprint and --keep-criteria");
  return "kind" in end ? end : end.value;
}

export function readRevision(reply: string, sprints: Reviewed[]): Checked<RevisionDraft> {
  const json = readJsonReply(reply);
  if ("problem" in json) return { problems: [json.problem] };
  const { data } = replySchema.safeParse(json.value);
  if (!data) return { problems: ['Give the lists "sprints" and "changes", as described.'] };

  const numbers = [...data.sprints, ...data.changes.map(({ sprint }) => sprint)];
  const problems = numbers.flatMap((number) => (sprints[number - 1] ? [] : `There is no sprint ${number}.`));
  const chosen = sprints.filter((_, index) => numbers.includes(index + 1));
  const rewordings = chosen.flatMap((reviewed) => {
    const { id: sprint, criteria } = reviewed;
    const own = data.changes.filter((change) => sprints[change.sprint - 1]?.id === sprint);
    if (own.filter(({ action }) => action === "drop").length >= criteria.length && !own.some(isAddition))
      problems.push("A sprint must keep a criterion: reword one, or add one.");
    return own.flatMap((change): Rewording[] => {
      const { action, criterion } = change;
      const after = action === "drop" ? undefined : bareWords(change.text, criterion);
      const heading = headingsOf(reviewed).find(({ id }) => action === "reword" && id === criterion);
      const before = (heading ?? criteria.find(({ id }) => id === criterion))?.text;
      if (heading && !after) problems.push(`Give the whole ${criterion} as its text.`);
      if (!heading && after !== undefined && (!isTestable(after) || after.length > longestCriterion))
        problems.push(
          `A criterion's text is one sentence that a test can decide, of at most ${longestCriterion} characters.`,
        );
      if (isAddition(change)) return [{ sprint, after }];
      if (before === undefined || own.some((other) => other !== change && other.criterion === criterion))
        problems.push(`Change each at most once, by its id: ${criteria.map(({ id }) => id).join(", ")}.`);
      return before === after ? [] : [{ sprint, criterion, before, after }];
    });
  });
  return problems.length > 0 ? { problems } : { value: { sprints: chosen.map(({ id }) => id), rewordings } };
}

/** Only a description's first line is the sprint's own: the request may follow it. */
function headingsOf(sprint: Reviewed): { id: string; text: string }[] {
  const free = headings.filter((name) => !sprint.criteria.some(({ id }) => id === name));
  return free
    .map((id) => ({ id, text: sprint[id].split("\n", 1)[0] ?? "" }))
    .filter(({ text }) => text !== "" && text.length <= longestCriterion);
}

const isAddition = ({ action }: { action: string }): boolean => action === "add";

/** With no id and no mark, since a mark could excuse a criterion from its test. */
function bareWords(text: string, id: string): string {
  const words = plainLine(unmarked(text.startsWith(`${id}:`) ? text.slice(id.length + 1) : text)).replace(
    /^AC\d+:/,
    "",
  );
  return words === text ? words : bareWords(words, id);
}
