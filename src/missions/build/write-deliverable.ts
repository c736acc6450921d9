import { readdirSync } from "node:fs";
import path from "node:path";
import { fenceText } from "../../formats/fence-text.js";
import type { Stop } from "../../models/model.js";
import { readFileReply } from "../../models/reply/read-reply.js";
import { readAsset } from "../../workspace/package-file.js";
import { readText, readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { findCopiedExample } from "./find-copied-example.js";
import { gaveUp, maxAttempts, type Setback } from "./planner.js";
import { openConversation, openingMessages, type Planning } from "./planning.js";

const repositoryTokens = 6000;

export interface Assignment {
  /** Both project-relative. */
  folder: string;
  file: string;
  /** The step's prompt. */
  prompt: string;
  /** A later step sent the work back, so the planner is shown what it wrote before. */
  reopened: boolean;
  /** Why the step's guard turned down the file as it stands. */
  guardFailures: string[];
}

/** Asks the planner for one of a step's files, and writes it once a reply is whole. */
export async function writeDeliverable(planning: Planning, assignment: Assignment): Promise<Stop | undefined> {
  const { root, request, onNotice, onStage } = planning;
  const { folder, prompt, reopened, guardFailures } = assignment;
  // A reply is one file, so a deliverable that is a folder gets one document.
  const file = assignment.file.replace(/\/$/, "/README.md");
  const documents = readdirSync(path.join(root, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".md"))
    .map(({ name }) => `${folder}/${name}`)
    .filter((other) => other !== file || reopened)
    .map((other) => `# ${other}\n\n${fenceText(readText(root, other), other)}`);
  const parts = [
    `# The request\n\n${request}`,
    ...documents,
    prompt,
    readAsset("prompts/build-deliverable.md", { file, request }),
  ];
  const opening = await openingMessages(planning, readAsset("prompts/build-step.md"), parts, repositoryTokens);
  const ask = openConversation(planning, opening);
  onStage?.(`The model is writing ${file}`);

  let setback: Setback | undefined;
  if (guardFailures.length > 0) setback = { text: readTextIfPresent(root, file) ?? "", problems: guardFailures };
  for (let attempt = 0; attempt < maxAttempts; attempt += 1) {
    if (setback) onNotice?.(`asking again for ${file}: ${setback.problems.join(" ")}`);
    const reply = await ask({ temperature: setback ? 0.4 : 0, expectedTokens: 800 }, setback);
    if (reply.kind === "stop") return reply;
    const read =
      reply.flaw === undefined
        ? await readFileReply(reply.text, { file, current: undefined })
        : { problem: reply.flaw };
    if ("problem" in read) {
      setback = { text: reply.text, problems: [read.problem] };
    } else if (findCopiedExample(prompt, read.content, [request, ...documents].join("\n"))) {
      // Shown its copy again, a small model would only repeat it.
      const problem = `That was the example, which is about another project. Write about this request: ${request}`;
      setback = { text: "(a copy of the example)", problems: [problem] };
    } else {
      writeAtomically(path.join(root, file), read.content);
      return undefined;
    }
  }
  return gaveUp(file, setback?.problems ?? []);
}
