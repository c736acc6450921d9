import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import path from "node:path";
import * as z from "zod/mini";
import { answer } from "../../actions/answer.js";
import { type SpecStatus, type StatusOutcome, status } from "../../actions/status.js";
import { pictureFinder } from "../../report/find-picture.js";
import { listTaskDiffs } from "../../report/list-diffs.js";
import type { FileDiff } from "../../report/report-document.js";
import { openRun, type RunView, viewRun } from "../../report/view-run.js";
import { type StepDetail, viewStep } from "../../report/view-step.js";
import { listSpecs } from "../../sprints/find-spec.js";
import { packageFile } from "../../workspace/package-file.js";
import { readPosted } from "./read-posted.js";
import { type BoardReply, failure, json } from "./reply.js";
import { listedSpec, type SpecView, viewSpec } from "./view-spec.js";

/** What `GET /api/<name>` gives. */
export interface Views {
  board: BoardView;
  spec: SpecView & Pick<SpecStatus, "shown"> & Pick<StatusOutcome, "starting" | "runs">;
  run: RunView;
  step: StepDetail;
  changes: FileDiff[];
}

interface Asked {
  root: string;
  token: string;
  query: URLSearchParams;
  request: IncomingMessage;
}

type Route = (asked: Asked) => BoardReply | Promise<BoardReply>;

const views: { [Name in keyof Views]: (asked: Asked) => Views[Name] | Promise<Views[Name]> } = {
  board: ({ root }) => viewBoard(root),
  spec: async ({ root, query }) => {
    const view = viewSpec(listedSpec(root, query.get("file")));
    const { specs, starting, runs } = await status({ project: root, id: view.specId });
    const shown = specs.find(({ file }) => file === view.file)?.shown ?? view.status;
    const isAtWork = starting.length > 0 || runs[0]?.state === "running";
    const next = isAtWork ? undefined : (view.open.length === 0 && runs[0]?.next) || view.next;
    return { ...view, shown, starting, runs, next };
  },
  run: ({ root, query }) => viewRun(root, query.get("run") ?? ""),
  step: ({ root, query }) => viewStep(root, query.get("run") ?? "", query.get("task") ?? "", Number(query.get("step"))),
  changes: ({ root, query }) =>
    listTaskDiffs(root, openRun(root, query.get("run") ?? ""), query.get("task") ?? "", query.get("file") ?? undefined),
};

function pageFile(name: string, type: string): Route {
  return ({ token }) => {
    const text = readFileSync(packageFile(`dist/page/${name}`), "utf8");
    return { status: 200, type, body: type === "text/html" ? text.replaceAll("{{token}}", token) : text };
  };
}

/** No part of a request becomes a path: runs and specs are looked up in lists, and blobs in a run's journal. */
export const routes = new Map<string, Route>([
  ["GET /", pageFile("index.html", "text/html")],
  ["GET /main.js", pageFile("main.js", "text/javascript")],
  ["GET /main.css", pageFile("main.css", "text/css")],
  ["GET /icon.svg", pageFile("icon.svg", "image/svg+xml")],
  ...Object.entries(views).map(([name, view]): [string, Route] => [
    `GET /api/${name}`,
    async (asked) => json(await view(asked)),
  ]),
  ["GET /api/picture", getPicture],
  ["POST /api/answer", ({ root, request }) => postAnswer(root, request)],
]);

function getPicture({ root, query }: Asked): BoardReply {
  const picture = pictureFinder(root, openRun(root, query.get("run") ?? "").runId)(query.get("id") ?? "");
  if (!picture) return failure(404, "not_found", "the run has no such picture");
  return { status: 200, type: picture.type, body: Buffer.from(picture.base64, "base64") };
}

const answerSchema = z.object({
  file: z.string(),
  questionId: z.string(),
  answer: z.string(),
  replaces: z.optional(z.string()),
});
export type PostedAnswer = z.infer<typeof answerSchema>;

async function postAnswer(root: string, request: IncomingMessage): Promise<BoardReply> {
  const posted = await readPosted(request, answerSchema);
  if (!("data" in posted)) return posted;
  const { data } = posted;
  const spec = path.join(root, listedSpec(root, data.file).file);
  const { questionId, replaces = "" } = data;
  return json(await answer({ project: root, spec, questionId, answer: data.answer, replaces }));
}

export interface BoardView extends StatusOutcome {
  /** The name of the project's folder. */
  project: string;
  specs: (SpecStatus & { openQuestions: number })[];
}

async function viewBoard(root: string): Promise<BoardView> {
  const found = await status({ project: root });
  const open = new Map(listSpecs(root).specs.map((spec) => [spec.file, viewSpec(spec).open.length]));
  const specs = found.specs.map((spec) => ({ ...spec, openQuestions: open.get(spec.file) ?? 0 }));
  return { ...found, project: path.basename(root), specs };
}
