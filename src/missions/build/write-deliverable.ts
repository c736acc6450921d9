import path from "node:path";
import { fenceText } from "../../formats/plain-text.js";
import { unmarked } from "../../formats/spec/criterion-marks.js";
import { askUntilValid, type Checked } from "../../models/ask-until-valid.js";
import type { Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { readFileReply } from "../../models/replies/read-reply.js";
import { readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { insideProject } from "../progress.js";
import { type Assignment, assignmentFor } from "./assignment.js";
import { endpointReminder } from "./endpoints.js";
import { gaveUp, maxAttempts, openConversation, openingMessages, type Planning } from "./planning.js";

const repositoryTokens = 6000;

interface Task {
  feature: string;
  /** Project-relative. */
  file: string;
  /** The open step's files that stand as they are. */
  settled: string[];
  /** A later step sent the work back, so the planner is shown what it wrote before. */
  reopened: boolean;
  /** Why the step's guard turned down the file as it stands. */
  guardFailures: string[];
}

/**
 * Asks the planner for one of a step's files. A capable one may give those that follow in the same reply, which
 * spares it reading everything again for each. Returns the files written; each still has its step's guard to pass.
 */
export async function writeDeliverable(planning: Planning, task: Task): Promise<string[] | Stop> {
  const { root, request, onNotice, onStage } = planning;
  const { reopened, guardFailures } = task;
  const assignment = await assignmentFor(planning, task);
  const { files, prompts, earlier } = assignment;
  const [file = task.file] = files;
  const documents = [...earlier, ...(reopened ? [file] : [])].flatMap((other) => {
    const text = readTextIfPresent(root, other);
    return text === undefined ? [] : `# ${other}\n\n${fenceText(text, other)}`;
  });
  const parts = [`# The request\n\n${request}`, ...documents, ...prompts, assignment.closing];
  const opening = await openingMessages(planning, readPrompt("build/step"), parts, repositoryTokens);
  const ask = openConversation(planning, opening);
  const remind = endpointReminder(request, onNotice);
  const known = [request, ...documents].join("\n");
  onStage?.(`The model is writing ${[file, ...files.slice(1).map((one) => path.posix.basename(one))].join(", ")}`);

  async function readDocument(name: string, text: string): Promise<Checked<string>> {
    const read = await readFileReply(text, { file: name, current: undefined });
    if ("problem" in read) return { problems: [read.problem] };
    if (!findCopiedExample(prompts.join("\n"), read.content, known)) return { value: read.content };
    // Shown its copy again, a small model would only repeat it.
    const problem = `That was the example, which is about another project. Write about this request: ${assignment.mention}`;
    return { text: "(a copy of the example)", problems: [problem] };
  }

  const end = await askUntilValid({
    attempts: maxAttempts,
    rejected:
      guardFailures.length > 0 ? { text: readTextIfPresent(root, file) ?? "", problems: guardFailures } : undefined,
    ask(_attempt, last) {
      if (last) onNotice?.(`asking again for ${file}: ${last.problems.join(" ")}`);
      return ask({ temperature: last ? 0.4 : 0, expectedTokens: 800 * files.length }, last);
    },
    async read(text): Promise<Checked<Map<string, string>>> {
      const sections = splitReply(text, assignment);
      const first = await readDocument(file, sections.get(file) ?? "");
      if ("problems" in first) return first;
      const lost = file === `${assignment.folder}/spec.md` ? remind(first.value) : [];
      if (lost.length > 0) return { problems: lost };
      const value = new Map([[file, first.value]]);
      // Each rests on those before it, so nothing is taken past one that is missing or unusable.
      for (const name of new Set([...files.slice(1), ...sections.keys()].filter((other) => other !== file))) {
        const read = await readDocument(name, sections.get(name) ?? "");
        if ("problems" in read) break;
        value.set(name, read.value);
      }
      return { value };
    },
  });
  if ("kind" in end) return end;
  if ("problems" in end) return gaveUp(file, end.problems);
  for (const [name, text] of end.value) writeAtomically(insideProject(root, name), text);
  return [task.file, ...end.value.keys()];
}

/** A reply's documents by path, but for any that was not asked for. Text under no name is the first file's. */
export function splitReply(
  reply: string,
  { folder, files, optional }: Pick<Assignment, "folder" | "files" | "optional">,
): Map<string, string> {
  const sections = new Map<string, string>();
  let open = files[0];
  for (const line of reply.split(/\r?\n/)) {
    const [, rule, name] = /^(?:(={3,})|#{1,3} |\*\*) *`?([\w./-]+\.\w+)[`*=: ]*$/.exec(line) ?? [];
    const file = name?.startsWith(`${folder}/`) ? name : `${folder}/${name}`;
    const itsFolder = file.replace(/[\w-]+\.(?:md|ya?ml|json)$/, "");
    const isAsked = [...files, ...optional].includes(file) || optional.includes(itsFolder);
    // Some models name a file in a heading, as the earlier documents are shown to them.
    if (isAsked) sections.set(file, "");
    if (isAsked || rule) open = isAsked ? file : undefined;
    else if (open !== undefined) sections.set(open, `${sections.get(open) ?? ""}${line}\n`);
  }
  return sections;
}

/**
 * A line of the prompt's fenced example that a document repeats, though its code is nowhere in `known`: the request and
 * the earlier documents. Such a document has the right shape, so no guard would see that it is about something else.
 */
function findCopiedExample(prompt: string, document: string, known: string): string | undefined {
  const written = new Set(document.split("\n").map((line) => unmarked(line).trim()));
  let inExample = false;
  for (const line of prompt.split("\n").map((each) => unmarked(each).trim())) {
    if (line.startsWith("```")) inExample = !inExample;
    else if (inExample && written.has(line)) {
      const names = [...line.matchAll(/`([\w./-]+)[^`]*`/g)].map(([, name = ""]) => name);
      if (names.length > 0 && !names.some((name) => known.includes(name))) return line;
    }
  }
  return undefined;
}
