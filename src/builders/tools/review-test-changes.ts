import * as z from "zod/mini";
import { hashOf } from "../../formats/hash-of.js";
import { fenceText, plainLine } from "../../formats/plain-text.js";
import { taskOf } from "../../journal/run-state.js";
import { isTestFile } from "../../languages/index.js";
import { askModel } from "../../models/ask-model.js";
import { askUntilValid } from "../../models/ask-until-valid.js";
import { estimatePrompt, type Message, type Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { readJsonReply } from "../../models/replies/read-json-reply.js";
import type { Judgement, Remark } from "../../proof/judgement.js";
import { entriesOf, git } from "../../workspace/git.js";
import type { Job } from "../builder.js";
import { showWords } from "../describe-feedback.js";

const step = 2;
const attempts = 2;
const replyTokens = 256;
const opinionSchema = z.object({ agree: z.boolean(), reason: z._default(z.string(), "") });
type Opinion = z.output<typeof opinionSchema>;

/** A builder may not excuse an old test on its own word: a fresh request, which never saw the code, must agree. */
export async function reviewTestChanges(job: Job, judgement: Judgement): Promise<Remark[] | Stop> {
  const { verdict, tree, testsChanged = [] } = judgement;
  const own = testsChanged.filter(({ reason }) => !job.testsChanged.some((allowed) => allowed.reason === reason));
  if (verdict === "FAIL" || tree === undefined) return [];

  for (const file of new Set(own.map((test) => test.file))) {
    const tests = own.filter((test) => test.file === file).map(({ test }) => test);
    const opinion = await askForOpinion(job, tests, await diffOf(job, tree, file));
    if ("kind" in opinion) return opinion;
    if (opinion.agree) continue;
    const evidence = plainLine(`a review refused the change to ${tests.join(", ")}: ${opinion.reason}`, 800);
    const output = `${evidence}\nPut the test back and make the code pass it, or give up.`;
    const failures: Judgement["failures"] = [{ kind: "code", files: file ? [file] : [], output }];
    return [{ name: "test_changes_agreed", status: "FAIL", evidence, failures }];
  }
  return [];
}

/** Of the test's own file. Where that is as it was, the expectation is in a snapshot, fixture or helper. */
async function diffOf({ copy: { root, start } }: Job, tree: string, file: string | undefined): Promise<string> {
  const diff = (...args: string[]): Promise<string> =>
    git(root, ["--literal-pathspecs", "diff-tree", "-r", "--relative", start, tree, ...args]);
  const edited = entriesOf(await diff("-z", "--name-only", "--diff-filter=MD"));
  const files = file !== undefined && edited.includes(file) ? [file] : edited.filter(isTestFile);
  return files.length > 0 ? diff("-p", "-U6", "--", ...files) : "";
}

/** A question that the journal has an answer to is not put again, so that asking twice is no second chance. */
async function askForOpinion(job: Job, tests: string[], diff: string): Promise<Opinion | Stop> {
  const { sprint, journal, budget, signal } = job;
  const task = taskOf(journal.run, sprint.id);
  const list = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");
  const criteria = list(sprint.criteria.map(({ text }) => text));
  const feedback = sprint.feedback
    ? `\n\nThe work must also follow this feedback:\n\n${showWords(...sprint.feedback)}`
    : "";
  const question = `## Criteria\n\n${criteria}${feedback}\n\n## Tests\n\n${list(tests)}\n\n## Diff\n\n${fenceText(diff, "a.diff")}`;
  const earlier = journal.run.attempts.findLast(
    (attempt) => attempt.task === task.id && attempt.prompt.at(-1) === hashOf(question) && !attempt.problem,
  );
  const known = earlier && readOpinion(journal.blobs.text(earlier.reply));
  if (known) return known;

  const model = await job.models.builder();
  const messages: Message[] = [
    { role: "system", content: readPrompt("tools/review-test-change") },
    { role: "user", content: question },
  ];
  if (estimatePrompt(messages) + replyTokens > (model.contextTokens ?? Infinity))
    return { agree: false, reason: "its diff is too long to be reviewed" };
  if (!task.steps.has(step)) {
    const steps = [...task.steps.values()].map(({ id, type, description, dependsOn, hash }) => ({
      id,
      type,
      description,
      dependsOn,
      hash,
    }));
    const outline = { id: step, type: "review", description: "Review the changed old tests", dependsOn: [1], hash: "" };
    journal.append({ type: "task_planned", task: task.id, steps: [...steps, outline] });
  }
  const schema = { name: "opinion", schema: z.toJSONSchema(opinionSchema) };
  const problem = "it is not the JSON object that was asked for";
  const end = await askUntilValid<Opinion>({
    attempts,
    ask: (attempt) =>
      askModel(
        { journal, task: task.id, step, model, role: "builder", budget },
        { messages, schema, temperature: attempt * 0.3, expectedTokens: replyTokens, signal },
        async (text) => (readOpinion(text) ? {} : { problem }),
      ),
    read(text) {
      const value = readOpinion(text);
      return value ? { value } : { problems: [problem] };
    },
  });
  if ("kind" in end) return end;
  if ("problems" in end) return { agree: false, reason: "it gave no usable answer" };
  journal.append({ type: "step_ended", task: task.id, step, status: "completed" });
  return end.value;
}

function readOpinion(text: string): Opinion | undefined {
  const json = readJsonReply(text);
  return "value" in json ? opinionSchema.safeParse(json.value).data : undefined;
}
