import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { readWorkflows } from "./read-workflows.js";

const file = ".github/workflows/ci.yml";
const read = (text: string) => readWorkflows({ paths: [file], read: async () => text });

test("a job has its services, its variables, and each command's folder", async () => {
  const jobs = await read(`
env: { PORT: 5433, TOKEN: "\${{ secrets.TOKEN }}" }
defaults: { run: { working-directory: ./api/ } }
jobs:
  reused: { uses: ./other.yml }
  test:
    strategy: { matrix: { version: [16, 17] } }
    services:
      db: { image: "postgres:\${{ matrix.version }}", ports: ["\${{ env.PORT }}:5432"] }
    steps:
      - uses: actions/checkout@v4
      - run: npm test
      - { run: make, working-directory: ., env: { FAST: true } }
`);
  expect(jobs.at(-1)).toEqual({
    file,
    name: "test",
    env: { PORT: "5433", TOKEN: expect.stringContaining("secrets.TOKEN") },
    services: [{ name: "db", image: "postgres:16", env: {}, ports: ["5433:5432"] }],
    steps: [
      { run: "npm test", folder: "api", env: {} },
      { run: "make", folder: ".", env: { FAST: "true" } },
    ],
  });
});

test("a broken file gives no jobs, and a broken part spares the rest", async () => {
  expect(await read("jobs: [")).toEqual([]);
  const spared = fc.asyncProperty(fc.jsonValue({ maxDepth: 2 }), async (junk) => {
    const test = { env: junk, services: junk, defaults: junk, strategy: junk, steps: [junk, { run: "make" }] };
    const jobs = await read(stringify({ jobs: { other: junk, test } }));
    expect(jobs.at(-1)?.steps.at(-1)?.run).toBe("make");
  });
  await fc.assert(spared, { seed: 1, numRuns: 50 });
});
