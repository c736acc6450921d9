import { describe, expect, test } from "vitest";
import { hasSandbox } from "../../../test/kit/has-sandbox.js";
import { criterion, judgeChange, nodeTests } from "../../../test/kit/judge-change.js";
import { lacks } from "../../../test/kit/run-test-gate.js";

/** Gives each body a criterion of its own, and expects the state that it is listed under. */
async function expectStates(base, change, write, { proven = [], held = [], sandbox = false }) {
  const bodies = [...proven, ...held];
  const criteria = bodies.map((_, index) => criterion(index + 1));
  const { states, evidence } = await judgeChange(base, { ...change, ...write(bodies) }, { criteria, sandbox });
  const expected = bodies.map((body, index) => [body, index < proven.length ? "proven" : "held"]);
  expect(
    bodies.map((body, index) => [body, states[index]]),
    evidence,
  ).toEqual(expected);
}

describe("on node:test", () => {
  const manifest = { "package.json": { type: "module", scripts: { test: "node --test" } } };
  const tests = (imports) => (bodies) => ({
    "test/new.test.js": nodeTests(imports, Object.fromEntries(bodies.map((body, at) => [`feat-1/AC${at + 1}`, body]))),
  });

  test.runIf(hasSandbox)("in a sandbox the old code runs beside the suite, and not again", async () => {
    const commands = [];
    const write = tests('import { two } from "../lib/two.js";');
    const change = {
      "lib/two.js": "export const two = () => 2;",
      ...write(["assert.equal(two(), 2);", "assert.ok(two);"]),
    };
    const options = {
      criteria: [criterion(1), criterion(2)],
      sandbox: true,
      onGate: (command) => commands.push(command),
    };
    const old = { ...manifest, "test/old.test.js": nodeTests("", { old: "assert.ok(2);" }) };
    expect([(await judgeChange(old, change, options)).states, commands.length]).toEqual([["proven", "held"], 1]);
  });

  test("a test that waits for ever there has failed, and those after it still have their say", async () => {
    const change = { "lib/later.js": "export function later(done) { setImmediate(() => done(7)); }" };
    const waits =
      "const open = setInterval(() => {}, 1000); const got = await new Promise(later); clearInterval(open); assert.equal(got, 7);";
    const write = tests('import { later } from "../lib/later.js";');
    await expectStates(manifest, change, write, {
      proven: [waits],
      held: ["assert.ok(later);"],
      sandbox: hasSandbox,
    });
  });

  test("an added migration is absent from the old code, not empty", async () => {
    const migrate = `import fs from "node:fs";
      export const columns = [];
      for (const file of fs.readdirSync("db/migrations")) columns.push(...(await import(\`./migrations/\${file}\`)).adds);`;
    const base = { ...manifest, "db/schema.js": migrate, "db/migrations/001.js": 'export const adds = ["id"];' };
    const change = { "db/migrations/002.js": 'export const adds = ["pinned"];' };
    await expectStates(base, change, tests('import { columns } from "../db/schema.js";'), {
      proven: ['assert.ok(columns.includes("pinned"));'],
      held: ['assert.ok(columns.includes("id"));'],
    });
  });

  test("new modules, re-exports, constants and methods prove only what is asserted of them", async () => {
    const base = {
      ...manifest,
      "lib/index.js": 'export { Stack } from "./stack.js";',
      "lib/stack.js":
        "export class Stack { items = []; push(item) { this.items.push(item) } }\nexport const tools = {}",
    };
    const change = {
      "lib/index.js":
        'export * from "./queue.js";\nexport { Stack, tools } from "./stack.js";\nexport { default as twice } from "./twice.js";',
      "lib/stack.js": `export class Stack { items = []; push(item) { this.items.push(item) } peek() { return this.items.at(-1) } get size() { return this.items.length } }
        const half = (n) => n / 2;
        export const tools = { half };`,
      "lib/twice.js": "export default async (n) => n * 2;",
      "lib/queue.js": `export const LIMIT = 8;
        export class Full extends Error {}
        export function queue() { const items = []; return { add: (item) => items.push(item), has: (item) => items.includes(item) }; }
        export function take() { throw new Full("full"); }`,
    };
    await expectStates(
      base,
      change,
      tests('import { Full, LIMIT, queue, Stack, take, tools, twice } from "../lib/index.js";'),
      {
        proven: [
          "const s = new Stack(); s.push(3); assert.equal(s.peek(), 3);",
          "assert.equal(new Stack().size, 0);",
          "assert.equal(tools.half(4), 2);",
          "assert.equal(await twice(2), 4);",
          "assert.equal(LIMIT, 8);",
          "assert.throws(take, Full);",
          "const q = queue(); q.add(1); assert.ok(q.has(1));",
        ],
        held: [
          "new Stack().peek(); tools.half(1); await twice(1);",
          "queue().add(1);",
          "queue().add(1); assert.ok(true);",
          "JSON.parse(await twice(1));",
          'assert.equal(typeof queue, "function"); assert.ok(LIMIT); assert.equal(typeof LIMIT, "number");',
          "assert.ok(new Full() instanceof Error); assert.ok(Stack.prototype.peek);",
          "const s = new Stack(); s.push(3); assert.deepEqual(s.items, [3]);",
        ],
      },
    );
  });

  test("CommonJS exports are declared in each of their spellings", async () => {
    const base = { ...manifest, "lib/a.cjs": "exports.one = () => 1;\n" };
    const change = {
      "lib/a.cjs":
        'const { three } = require("./b.cjs");\nconst one = () => 1;\nfunction two() { return 2; }\nmodule.exports = { one, two, three };',
      "lib/b.cjs": "exports.three = () => 3;",
      "lib/c.cjs": "function C() {}\nC.prototype.four = function () { return 4; };\nmodule.exports = C;",
    };
    await expectStates(
      base,
      change,
      tests('import { one, two, three } from "../lib/a.cjs"; import C from "../lib/c.cjs";'),
      {
        proven: ["assert.equal(two(), 2);", "assert.equal(three(), 3);", "assert.equal(new C().four(), 4);"],
        held: ["assert.equal(one(), 1);", "two(); three(); new C().four();"],
      },
    );
  });

  test("a test file that uses the new code as it loads can still prove it", async () => {
    const change = { "lib/a.js": "export const make = () => ({ size: () => 0 });" };
    await expectStates(manifest, change, tests('import { make } from "../lib/a.js"; const size = make().size();'), {
      proven: ["assert.equal(size, 0);"],
      held: ["String(size);"],
    });
  });

  test("a test with no assertion proves that old code no longer crashes", async () => {
    const base = { ...manifest, "lib/a.js": "export const first = (list) => list[0].id;" };
    const change = { "lib/a.js": "export const first = (list) => list[0]?.id;\nexport const none = () => [];" };
    await expectStates(base, change, tests('import { first, none } from "../lib/a.js";'), {
      proven: ["first([]);"],
      held: ["first(none());"],
    });
  });

  test("code that only moved or was renamed proves nothing", async () => {
    const base = { ...manifest, "lib/a.js": "export function inc(n) { return n + 1; }" };
    const change = { "lib/a.js": null, "lib/b.js": "export function next(n) {\n  return n + 1;\n}" };
    await expectStates(base, change, tests('import { next } from "../lib/b.js";'), {
      held: ["assert.equal(next(1), 2);"],
    });
  });
});

describe.skipIf(lacks("python3", "-c", "import pytest"))("on pytest", () => {
  const base = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "deck/__init__.py": "",
    "deck/pile.py": "class Pile:\n\tdef __init__(self):\n\t\tself.cards = []\n\nclass Joker: pass\n",
    "tests/test_pile.py": "from deck.pile import Pile\n\ndef test_empty():\n    assert Pile().cards == []\n",
  };
  const tests = (imports) => (bodies) => ({
    "tests/test_new.py": [imports, ...bodies.map((body, at) => `def test_feat_1_ac${at + 1}():\n    ${body}\n`)].join(
      "\n",
    ),
  });

  test("a new field or table does not keep the old code from loading under an ORM", async () => {
    const orm = `class Columns(type):
    def __new__(meta, name, bases, body, **options):
        if any(not isinstance(value, tuple) for key, value in body.items() if key[0] != "_"): raise TypeError(name)
        return super().__new__(meta, name, bases, body)
class Table(metaclass=Columns): pass
def column(): return ("column",)
`;
    const tables = "from orm import Table, column\nclass Hand(Table, table=True):\n    id: int = column()\n";
    const change = {
      "tables.py": `${tables}    bid: int = column()\nclass Bid(Table, table=True):\n    id: int = column()\n`,
    };
    await expectStates({ ...base, "orm.py": orm, "tables.py": tables }, change, tests("from tables import Bid, Hand"), {
      proven: ['assert Hand.bid == ("column",)', 'assert Bid.id == ("column",)'],
      held: ['assert hasattr(Hand, "bid")'],
    });
  });

  test("new packages, constants, classes and methods prove only what is asserted of them", async () => {
    const change = {
      "deck/pile.py": `${base["deck/pile.py"].replace("\nclass Joker: pass\n", "")}\t@property\n\tdef size(self):\n\t\treturn len(self.cards)\n\nclass Joker:\n\tdef wild(self): return True\n`,
      "deck/rules/__init__.py": "from .score import (\n    HAND,\n    BadCard,\n    Card,\n    deal,\n    score,\n)\n",
      "deck/rules/score.py": `from dataclasses import dataclass
HAND: int = 5
class BadCard(ValueError):
    """def fake(): no such card"""
@dataclass
class Card:
    rank: int
    @staticmethod
    def ace():
        return Card(14)
def deal():
    return [Card(2)]
def score(
    rank,
):
    if rank < 0:
        raise BadCard(rank)
    return rank * 2
`,
    };
    const imports =
      "import pytest\nfrom deck.pile import Joker, Pile\nfrom deck.rules import HAND, BadCard, Card, deal, score";
    await expectStates(base, change, tests(imports), {
      proven: [
        "assert score(2) == 4",
        "assert HAND == 5",
        "assert Pile().size == 0",
        "assert Joker().wild()",
        "assert Card.ace().rank == 14",
        "assert len(deal()) == 1",
        "pytest.raises(BadCard, score, -1)",
      ],
      held: [
        "score(2); Card(3); Joker().wild()",
        "deal()[0].rank; assert True",
        "assert callable(score) and HAND and hasattr(Pile, 'size') and issubclass(BadCard, ValueError)",
        "assert Pile().cards == []",
      ],
    });
  });

  test("a repair is told whether each failure lies in its test or in the code", async () => {
    const cases = [
      ["syntax_error", "def (", "test_does_not_load"],
      ["absent_module", "from cutting import cut", "test_does_not_load"],
      ["not_in_standard_library", "from os import cut", "test_does_not_load"],
      ["no_import", "", "test_does_not_load"],
      ["code_lacks_name", "from deck.nameless import cut", "code"],
      ["code_syntax_error", "from deck.garbled import cut", "code"],
      ["code_absent_module", "from deck.needy import cut", "code"],
    ];
    const change = {
      "deck/cut.py": "def cut(n):\n    return n // 2\n",
      "deck/nameless.py": "x = 1\n",
      "deck/garbled.py": "def cut(:\n",
      "deck/needy.py": "import cutting\n",
    };
    for (const [name, imports] of cases)
      change[`tests/test_${name}.py`] = tests(imports)(["assert cut(4) == 2"])["tests/test_new.py"];
    const { failures } = await judgeChange(base, change, { criteria: [criterion(1)], failFast: true });
    expect(failures.map(({ files, kind }) => `${files[0]} ${kind}`).sort()).toEqual(
      cases.map(([name, , kind]) => `tests/test_${name}.py ${kind}`).sort(),
    );
  });

  test("a new conftest.py cannot make old tests pass over broken code", async () => {
    const change = {
      "deck/pile.py": "class Pile:\n    pass\n",
      "tests/conftest.py": "from deck.pile import Pile\nPile.cards = []\n",
    };
    expect((await judgeChange(base, change)).objections).toEqual({ old_tests_hold: "FAIL" });
  });

  test("old tests whose conftest.py no longer loads may follow a rename, but not a new result", async () => {
    const deck = (name, size = 6) => ({
      "deck/shoe.py": `${name} = ${size}\n`,
      "tests/conftest.py": `from deck.shoe import ${name}\n`,
      "tests/test_shoe.py": `from deck import shoe\n\ndef test_shoe():\n    assert shoe.${name} == ${size}\n`,
    });
    const before = { ...base, ...deck("DECKS") };
    expect((await judgeChange(before, deck("PACKS"))).objections).toEqual({});
    const { objections, evidence } = await judgeChange(before, deck("PACKS", 8));
    expect(objections).toEqual({ old_tests_hold: "FAIL" });
    expect(evidence).toMatch(/"test_shoe".*its runner stops first: .*cannot import name 'DECKS'/);
  });
});
