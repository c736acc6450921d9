import { featuresOf } from "../../../formats/spec/list-promises.js";
import type { Spec } from "../../../formats/spec/spec-schema.js";
import type { PlannedWork } from "../../../formats/sprint/planned-work.js";
import type { Sprint } from "../../../formats/sprint/sprint-contract-schema.js";
import type { MappedProject } from "../../../languages/test-writing.js";
import { tryGit } from "../../../workspace/git.js";
import { describeFeedback } from "../../describe-feedback.js";
import { findAgentsFile } from "../../repository/describe-repository.js";
import { mapRepository } from "../../repository/map-repository.js";

/** What is known about a sprint and its repository before the planner is asked. */
export interface SprintSurvey extends MappedProject {
  spec: Spec;
  planned?: PlannedWork;
  sprint: Sprint;
  /** The sprint in words: what the map is ranked by, and what the planner is asked to do. */
  task: string;
  /** Test files that this sprint added when it landed before. They are written afresh. */
  earlierTests: string[];
  /** AGENTS.md, or the project file that it links to. */
  agentsFile?: string;
  /** The window that the planner's request and the plan's LOAD files are sized for. */
  contextTokens: number;
  /** A small model writes the steps. Its tests go in a new file and hold their criteria's ids, which it cannot miss. */
  smallBuilder?: boolean;
}

export async function surveySprint(
  folder: string,
  spec: Spec,
  sprint: Sprint,
  addedEarlier: string[] = [],
): Promise<Pick<SprintSurvey, "task" | "files" | "earlierTests" | "agentsFile">> {
  const task = describeSprint(spec, sprint);
  const [mapped, added] = await Promise.all([mapRepository(folder, task), filesAddedBy(folder, sprint.id)]);
  const files = new Map(mapped.map((file) => [file.path, file]));
  const agentsFile = findAgentsFile(folder, files);
  return {
    task,
    files,
    agentsFile,
    earlierTests: [...addedEarlier, ...added].filter((file) => files.get(file)?.isTest),
  };
}

function describeSprint(spec: Spec, sprint: Sprint): string {
  const { title, description, contract, criteria, answers } = sprint;
  const features = featuresOf(spec, contract);
  const untold = features.map((feature) => feature.description).filter((text) => !description.includes(text));
  const list = (heading: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [[`${heading}:`, ...lines.map((line) => `- ${line}`)].join("\n")];
  return [
    [`${title}: ${description}`, ...untold].join("\n"),
    ...list(
      "Criteria",
      criteria.map(({ id, text, method }) => `${id}: ${text}${method === "test" ? "" : " (needs no test)"}`),
    ),
    ...list(
      "Decided",
      answers.map(({ question, answer }) => `${question} ${answer}`),
    ),
    ...list("Likely files", contract.estimatedFiles),
    ...list("Notes", contract.generatorNotes ? [contract.generatorNotes] : []),
    ...(sprint.feedback ? [describeFeedback(sprint)] : []),
  ].join("\n\n");
}

/** A landed sprint's commit has a trailer that ends in the sprint's id. */
async function filesAddedBy(folder: string, sprintId: string): Promise<string[]> {
  const trailer = `^[A-Za-z-]+: ${sprintId.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
  const log = ["log", "-E", `--grep=${trailer}`, "--diff-filter=A", "--name-only", "--relative", "--format=", "-z"];
  const { stdout } = await tryGit(folder, log);
  return stdout.toString().split("\0").filter(Boolean);
}
