import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { carryWork, listUnsettled } from "./carry-work.js";

test("carried work holds both sides of a conflict, follows a rename, and has the landed lockfile", async () => {
  const long = "one\ntwo\nthree\nfour\nfive\n";
  const inApp = (files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [`app/${file}`, text]));
  const project = new ScratchProject(
    inApp({ "a.txt": "a\n", "gone.txt": "g\n", "old.txt": long, "api/go.sum": "s\n" }),
  );
  const commit = (files) => project.write(inApp(files)).commit().git("rev-parse", "HEAD");
  const base = commit({});
  const own = commit({ "a.txt": "mine\n", "gone.txt": "G\n", "old.txt": `${long}six\n`, "api/go.sum": "mine\n" });
  project.git("reset", "--hard", base);
  const onto = commit({ "a.txt": "theirs\n", "gone.txt": null, "old.txt": null, "new.txt": long, "api/go.sum": "t\n" });

  const tree = project.git("rev-parse", `${own}^{tree}`);
  const moved = await carryWork(project.path("app"), { base, tree, onto });
  expect(moved).toMatchObject({ since: base, conflicts: ["a.txt", "gone.txt"], lockfiles: ["api/go.sum"] });
  expect(
    ["a.txt", "gone.txt", "new.txt", "api/go.sum"].map((file) => project.git("show", `${moved.tree}:app/${file}`)),
  ).toEqual(["<<<<<<< specproof: landed\ntheirs\n=======\nmine\n>>>>>>> specproof: yours", "G", `${long}six`, "t"]);
  expect(project.git("status", "--porcelain")).toBe("");

  const again = { base: onto, tree: moved.tree, onto: commit({ "more.txt": "m\n" }) };
  const openAfter = async (seen) => (await carryWork(project.path("app"), again, { ...moved, seen })).conflicts;
  expect([await openAfter(false), await openAfter(true)]).toEqual([["a.txt", "gone.txt"], []]);
});

const added = (file, after = "") => ({ file, status: "added", isLink: false, after });

test("a conflict with no markers stands until the builder has answered, and one with markers until they are gone", () => {
  const own = [
    added("moved.md", "> > > > > > > specproof: yours\n"),
    added("sample.md", "<<<<<<< HEAD\nHeading\n=======\n"),
  ];
  const open = (seen) => listUnsettled([], own, { conflicts: ["logo.png"], seen }).map(({ file }) => file);
  expect([open(false), open(true)]).toEqual([["moved.md", "logo.png"], ["moved.md"]]);
});

const after = (revision) => `down_revision: Union[str, None] = '${revision}'\n`;

test.for([
  [true, "shop/migrations/0002_a.py", "shop/migrations/0002_b.py"],
  [false, "shop/migrations/0002_a.py", "blog/migrations/0002_b.py"],
  [true, "migrations/000002_a.up.sql", "migrations/2_b.up.sql"],
  [false, "db/migration/V1_1__a.sql", "db/migration/V1_2__b.sql"],
  [false, "migrations/1.4/001_a.sql", "migrations/1.4/002_b.sql"],
  [false, "prisma/migrations/20260101100000_a/migration.sql", "prisma/migrations/20260101100500_b/migration.sql"],
  [true, "alembic/versions/1a2b_a.py", "alembic/versions/9f8e_b.py", after("00aa"), after("00aa")],
  [false, "alembic/versions/1a2b_a.py", "alembic/versions/1f8e_b.py", after("00aa"), after("1a2b")],
  [false, "src/002_a.sql", "src/002_b.sql"],
])("it is %s that %s and %s take the same place", ([clash, landed, own, landedText, ownText]) => {
  expect(listUnsettled([added(landed, landedText)], [added(own, ownText)])).toHaveLength(clash ? 1 : 0);
});
