import { expect, test } from "vitest";
import { judgeMigrationsKept } from "./migrations-kept.js";

const change = (file, before, after) => {
  const status = before === undefined ? "added" : after === undefined ? "deleted" : "modified";
  return { file, before, after, status, isLink: false } as const;
};
const sql = "CREATE TABLE orders (id INTEGER, note TEXT DEFAULT 'a -- b');\n";
const python =
  '"""Orders."""\nfrom a import op\n\ndef upgrade():\n    op.add(\'id\')\n    op.run(\n        """DROP x"""\n    )\n';
const long = (sql) =>
  `def up():\n${`    run(\n        """\n        SQL\n        """\n    )\n`.repeat(2).replace("SQL", sql)}`;
const [first, second] = ["migrations/001_orders.sql", "app/migrations/0002_id.py"];

test.each([
  ["a new column", first, sql, sql.replace("id", "n INT, id"), "WARN"],
  ["another default", first, sql, sql.replace("-- b", "-- c"), "WARN"],
  ["a step moved to the way down", first, sql, `-- +goose Down\n${sql}`, "WARN"],
  ["other SQL in a string", second, python, python.replace("DROP x", "DROP y"), "WARN"],
  ["other SQL in the first of two strings", second, long("a"), long("b"), "WARN"],
  ["a return type, and spaces in SQL", second, long("a"), long("a  ").replace("():", "() -> None:"), "PASS"],
  ["deletion", first, sql, undefined, "WARN"],
  ["a new migration", first, undefined, sql, "PASS"],
  ["layout and comments", first, sql, `-- Orders.\n${sql.replace("CREATE", "create").replace("(", "(\n  ")}`, "PASS"],
  ["a formatter", second, python, python.replace("'id'", '\n  "id",  # key\n').replace("Orders", "All"), "PASS"],
  ["an import that follows moved code", second, python, python.replace("from a", "from b.a"), "PASS"],
  ["Flyway's name in any folder", "sql/V1_2__orders.sql", sql, `${sql}DROP x;`, "WARN"],
  ["a way up in any folder", "db/schema/0001_orders.up.sql", sql, `${sql}DROP x;`, "WARN"],
  ["a repeatable step", "db/migration/R__views.sql", sql, `${sql}DROP x;`, undefined],
  ["a dump of the schema", "migrations/schema.sql", sql, `${sql}DROP x;`, undefined],
  ["a numbered step's schema", "migrations/001_init/schema.sql", sql, `${sql}DROP x;`, "WARN"],
  ["a test's fixture", `testdata/${first}`, sql, undefined, undefined],
])("%s", (_, file, before, after, status) => {
  expect(judgeMigrationsKept({ changes: [change(file, before, after)] })?.status).toBe(status);
});

test("a migration may move with its folder, and may not take another number", () => {
  const movedTo = (file) =>
    judgeMigrationsKept({ changes: [change(first, sql, undefined), change(file, undefined, sql)] })?.status;
  expect([movedTo(`db/${first}`), movedTo("migrations/002_orders.sql")]).toEqual(["PASS", "WARN"]);
});
