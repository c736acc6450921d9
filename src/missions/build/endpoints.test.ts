import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { endpointReminder, lostEndpoints } from "./endpoints.js";

const forms = [stringify, (value) => JSON.stringify(value), (value) => JSON.stringify(value, null, 2)];
const requestOf = (paths, form = forms[0]) =>
  `Serve this.\n\n${form({ openapi: "3.0.1", paths, components: { schemas: { post: {} } } })}\nUse port 3000.`;

test("an endpoint is named by its method and path on one line, with any prefix and any spelling of a parameter", () => {
  const request = requestOf({ "/book": { get: {} }, "/books/{id}": { get: {}, put: {}, delete: {} } });
  const draft = "- FR-1: GET and PUT `/api/books/:isbn` work.\n- FR-2: DELETE /books?all, and then GET /books.";
  expect(lostEndpoints(request, draft)).toEqual(["GET /book", "DELETE /books/{id}"]);
  expect(lostEndpoints("Add GET /books", "")).toEqual([]);
});

test("every operation is found in YAML or JSON, and none is lost once it is named", () => {
  const path = fc
    .array(fc.constantFrom("/a", "/b-c", "/{id}"), { minLength: 1, maxLength: 3 })
    .map((all) => all.join(""));
  const operations = fc.dictionary(fc.constantFrom("get", "post", "delete"), fc.constant({ summary: "Does it" }));
  const property = fc.property(fc.dictionary(path, operations), fc.constantFrom(...forms), (paths, form) => {
    const all = Object.entries(paths).flatMap(([at, its]) =>
      Object.keys(its).map((one) => `${one.toUpperCase()} ${at}`),
    );
    expect(lostEndpoints(requestOf(paths, form), "")).toEqual(all);
    expect(lostEndpoints(requestOf(paths, form), all.join("\n"))).toEqual([]);
  });
  fc.assert(property, { seed: 2, numRuns: 100 });
});

test("the drafter is reminded once, and then the user is told", () => {
  const notices = [];
  const remind = endpointReminder(requestOf({ "/books": { get: {} } }), (notice) => notices.push(notice));
  expect([remind(""), remind("")]).toEqual([[expect.stringContaining("GET /books")], []]);
  expect(notices).toEqual([expect.stringContaining("GET /books")]);
});
