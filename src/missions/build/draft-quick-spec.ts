import path from "node:path";
import { draftSpec, standsApart } from "../../formats/spec/draft-spec.js";
import { askUntilValid } from "../../models/ask-until-valid.js";
import type { Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { newSpecId, specFileOf } from "../../sprints/find-spec.js";
import { withFileLock } from "../../workspace/lock.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { BuildRecord } from "./build-record.js";
import { endpointReminder } from "./endpoints.js";
import { gaveUp, maxAttempts, openConversation, openingMessages, type Planning } from "./planning.js";
import { changeSchema, functionSchema, readQuickReply } from "./read-quick-reply.js";

/** A spec says what is to change and not how, so a glimpse of the repository is enough. */
const repositoryTokens = 2000;

/** Has the planner describe the request as one feature, and writes that as a spec. Returns the spec's id. */
export async function draftQuickSpec(planning: Planning, mode: "greenfield" | "brownfield"): Promise<string | Stop> {
  const { root, request, record, planner, onNotice, onStage } = planning;
  // A tiny model can fill in one function and its examples, and no freer shape.
  const instructions = readPrompt(planner.isTiny ? "build/quick-function" : "build/quick");
  const opening = await openingMessages(planning, instructions, [`# The request\n\n${request}`], repositoryTokens);
  const schema = { name: "quick_spec", schema: planner.isTiny ? functionSchema : changeSchema };
  const ask = openConversation(planning, opening);
  const remind = endpointReminder(request, onNotice);
  onStage?.("The model is drafting a spec");
  const end = await askUntilValid({
    attempts: maxAttempts,
    ask(attempt, last) {
      if (last) onNotice?.(`asking again: ${last.problems.join(" ")}`);
      return ask({ schema, temperature: attempt * 0.3, expectedTokens: 500 }, last);
    },
    read(text) {
      const value = readQuickReply(text, request, planner.isSmall);
      if ("problems" in value) return value;
      const problems = remind(value.criteria.join("\n"));
      return problems.length > 0 ? { problems } : { value };
    },
  });
  if ("kind" in end) return end;
  if ("problems" in end) return gaveUp("spec", end.problems);

  const { title, summary, criteria, questions } = end.value;
  return withFileLock(root, () => {
    const specId = newSpecId(root, title);
    const metadata = standsApart(request) ? { request } : undefined;
    const description = metadata ? summary : `${summary}\n\nThe request: ${request}`;
    const features = [{ title, description, criteria }];
    const spec = draftSpec({
      specId,
      title,
      description: summary,
      mode,
      now: new Date(),
      features,
      questions,
      metadata,
    });
    record.save({ specId, draft: `${JSON.stringify(spec, null, 2)}\n` });
    placeDraft(root, record);
    return specId;
  });
}

/** Moves a draft from the record to its own file. A kill on either side of the write loses nothing. */
export function placeDraft(root: string, record: BuildRecord): void {
  const { specId, draft } = record.state;
  if (specId === undefined || draft === undefined) return;
  writeAtomically(path.join(root, specFileOf(path.basename(specId))), draft);
  record.save({ draft: undefined });
}
