import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { type RunView, viewRun } from "../../actions/view-run.js";
import { type StepDetail, viewStep } from "../../actions/view-step.js";
import { packageFile } from "../../workspace/package-file.js";
import { postAnswer } from "./post-answer.js";
import { json, type Reply } from "./reply.js";
import { type BoardView, viewBoard } from "./view-board.js";
import { listedSpec, type SpecView, viewSpec } from "./view-spec.js";

/** What `GET /api/<name>` gives. */
export interface Views {
  board: BoardView;
  spec: SpecView;
  run: RunView;
  step: StepDetail;
}

interface Asked {
  root: string;
  token: string;
  query: URLSearchParams;
  request: IncomingMessage;
}

type Route = (asked: Asked) => Reply | Promise<Reply>;

const views: { [Name in keyof Views]: (asked: Asked) => Views[Name] | Promise<Views[Name]> } = {
  board: ({ root }) => viewBoard(root),
  spec: ({ root, query }) => viewSpec(listedSpec(root, query.get("file"))),
  run: ({ root, query }) => viewRun(root, query.get("run") ?? ""),
  step: ({ root, query }) => viewStep(root, query.get("run") ?? "", query.get("task") ?? "", Number(query.get("step"))),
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
  ["POST /api/answer", ({ root, request }) => postAnswer(root, request)],
]);
