import { listSome } from "../../formats/figures.js";
import { readPrompt } from "../../models/read-prompt.js";

/**
 * Gives what a draft's author is told of the request's endpoints that it leaves out. That is said once: an API's
 * description may be there only for reference, so a second draft is taken as it is, and the user is told.
 */
export function endpointReminder(request: string, onNotice?: (message: string) => void): (draft: string) => string[] {
  let hasReminded = false;
  return (draft) => {
    const lost = lostEndpoints(request, draft);
    if (lost.length === 0) return [];
    if (hasReminded) {
      onNotice?.(
        `no criterion names these endpoints of the request, though builders are given them: ${listSome(lost)}`,
      );
      return [];
    }
    hasReminded = true;
    return [readPrompt("build/endpoints", { endpoints: lost.join(", ") })];
  };
}

/** The operations of an OpenAPI document in the request that no line of the draft names, by method and path. */
export function lostEndpoints(request: string, draft: string): string[] {
  const lines = draft.split("\n").map((line) => ({
    methods:
      line
        .toUpperCase()
        .match(/\b(?:GET|PUT|POST|PATCH|DELETE)\b/g)
        ?.join() ?? "",
    paths: (line.match(/\/[\w/{}<>:.~-]*/g) ?? []).map(shapeOf),
  }));
  return listOperations(request)
    .filter(({ method, path }) => {
      const shape = shapeOf(path);
      // A draft may put the server's prefix before a path.
      return !lines.some(({ methods, paths }) => methods.includes(method) && paths.some((one) => one.endsWith(shape)));
    })
    .map(({ method, path }) => `${method} ${path}`);
}

const key = /(?:^|[{,])[ \t]*["']?(\/[^\s"':]{0,300}|get|put|post|patch|delete|components|definitions)["']?:/gm;

/** The document stands among prose, in YAML or JSON, so it is scanned and not parsed. */
function listOperations(request: string): { method: string; path: string }[] {
  const start = request.search(/\bpaths["']?:/);
  let path: string | undefined;
  return [...(start < 0 ? [] : request.slice(start).matchAll(key))].flatMap(([, name = ""]) => {
    if (name.startsWith("/")) path = name;
    else if (name === "components" || name === "definitions") path = undefined;
    else if (path !== undefined) return { method: name.toUpperCase(), path };
    return [];
  });
}

/** `/books/{id}`, `/books/:id` and `/books/<isbn>` are one path. */
function shapeOf(path: string): string {
  return path.replace(/[.:/]$/, "").replace(/(?<=\/)(?:\{[^/]*\}|<[^/]*>|:\w+)/g, "{}");
}
