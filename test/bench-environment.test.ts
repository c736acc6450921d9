import { expect, onTestFinished, test } from "vitest";
import { createProject } from "../bench/create-project.mjs";
import { loadInner } from "../bench/environment.bench.mjs";

test("the benchmark of environments finds what it takes from the source", async () => {
  const project = createProject();
  onTestFinished(project.remove);
  expect((await loadInner(project)).kinds).toHaveProperty("postgres");
});
