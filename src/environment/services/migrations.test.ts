import fc from "fast-check";
import { expect, test } from "vitest";
import { readNeeds } from "../needs.js";
import { isMigration } from "./migrations.js";

const needsOf = (files) =>
  readNeeds({ paths: Object.keys(files), read: async (file) => JSON.stringify(files[file]) }, undefined);
const prepared = async (files) => (await needsOf(files)).prepare.map(({ folder, command }) => `${folder}: ${command}`);
const ci = (...steps) => ({
  ".github/workflows/ci.yml": { jobs: { a: { services: { db: { image: "postgres" } }, steps } } },
});
const scripts = (all) => ({ "package.json": { scripts: all }, "prisma/migrations/1_a/migration.sql": "" });

test.each([
  [scripts({ "migrate:down": "x", migrate: "x" }), [".: npm run migrate"]],
  [scripts({ "migration:up": "x", "migration:up:tests": "x" }), [".: npm run migration:up:tests"]],
  [scripts({ migrate: "prisma migrate dev" }), [".: prisma migrate deploy"]],
  [{ "api/alembic.ini": "", "api/app/alembic/versions/ab_add.py": "" }, ["api: alembic upgrade head"]],
  [{ "manage.py": "", "shop/migrations/0001_initial.py": "" }, []],
  [{ ...scripts({ migrate: "x" }), ...ci({ run: "npm test" }) }, []],
  [
    ci({ run: "npm install db-migrate\ncd api\nnpm run db:migrate && npm run seed && npm test\nnpm run migrate:prod" }),
    ["api: npm run db:migrate", "api: npm run seed"],
  ],
])("%j is prepared by %j", async (files, commands) => expect(await prepared(files)).toEqual(commands));

test("plain SQL files need no tool, and no container is started for them", async () => {
  const project = (Makefile) => ({
    Makefile,
    "migrations/1_notes.up.sql": "",
    ...ci({ run: "make migrate" }, { run: "go test" }),
  });
  expect(await prepared(project("migrate: ; migrate up"))).toEqual([
    expect.stringMatching(/^.: make .* \|\| ls migrations.*psql/),
  ]);
  expect(await prepared(project("migrate: ; docker run migrate up"))).toEqual([
    expect.stringMatching(/^.: ls migrations.*psql/),
  ]);
});

test("a migration is told from the code around it", () => {
  const steps = ["db/migration/000001_init.up.sql", "shop/migrations/0002_price.py", "alembic/versions/add_price.py"];
  const others = ["shop/migrations/__init__.py", "migrations/env.py", "drizzle/meta/0001_snapshot.json", "src/1.sql"];
  expect([...steps, ...others].filter(isMigration)).toEqual(steps);
});

test("a fault in one part of a compose file spares the rest", async () => {
  const property = fc.asyncProperty(fc.jsonValue({ maxDepth: 2 }), async (junk) => {
    const db = { image: "docker.io/library/mariadb:11", ports: [junk, { published: 3307, target: 3306 }] };
    const more = { environment: junk, env_file: junk, volumes: junk, command: junk };
    const { services } = await needsOf({ "compose.yaml": { services: { other: junk, db: { ...db, ...more } } } });
    expect(services).toMatchObject([{ kind: "mysql", hosts: ["db"], ports: expect.arrayContaining(["3307:3306"]) }]);
  });
  await fc.assert(property, { seed: 1 });
});
