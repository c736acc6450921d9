import { readdirSync } from "node:fs";
import path from "node:path";
import { fenceText } from "../../formats/plain-text.js";
import { askUntilValid, type Checked } from "../../models/ask-until-valid.js";
import type { Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { readFileReply } from "../../models/replies/read-reply.js";
import { readText, readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { gaveUp, maxAttempts, openConversation, openingMessages, type Planning } from "./planning.js";

const repositoryTokens = 6000;

interface Assignment {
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
    readPrompt("build/deliverable", { file, request }),
  ];
  const opening = await openingMessages(planning, readPrompt("build/step"), parts, repositoryTokens);
  const ask = openConversation(planning, opening);
  onStage?.(`The model is writing ${file}`);

  const end = await askUntilValid({
    attempts: maxAttempts,
    rejected:
      guardFailures.length > 0 ? { text: readTextIfPresent(root, file) ?? "", problems: guardFailures } : undefined,
    ask(_attempt, last) {
      if (last) onNotice?.(`asking again for ${file}: ${last.problems.join(" ")}`);
      return ask({ temperature: last ? 0.4 : 0, expectedTokens: 800 }, last);
    },
    async read(text): Promise<Checked<string>> {
      const read = await readFileReply(text, { file, current: undefined });
      if ("problem" in read) return { problems: [read.problem] };
      if (!findCopiedExample(prompt, read.content, [request, ...documents].join("\n"))) return { value: read.content };
      // Shown its copy again, a small model would only repeat it.
      const problem = `That was the example, which is about another project. Write about this request: ${request}`;
      return { text: "(a copy of the example)", problems: [problem] };
    },
  });
  if ("kind" in end) return end;
  if ("problems" in end) return gaveUp(file, end.problems);
  writeAtomically(path.join(root, file), end.value);
  return undefined;
}

/**
 * A line of the prompt's fenced example that a document repeats, though its code is nowhere in `known`: the request and
 * the earlier documents. Such a document has the right shape, so no guard would see that it is about something else.
 */
function findCopiedExample(prompt: string, document: string, known: string): string | undefined {
  const written = new Set(document.split("\n").map((line) => line.trim()));
  let inExample = false;
  for (const line of prompt.split("\n").map((each) => each.trim())) {
    if (line.startsWith("```")) inExample = !inExample;
    else if (inExample && written.has(line)) {
      const names = [...line.matchAll(/`([\w./-]+)[^`]*`/g)].map(([, name = ""]) => name);
      if (names.length > 0 && !names.some((name) => known.includes(name))) return line;
    }
  }
  return undefined;
}
