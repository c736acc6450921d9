import { expect, test } from "vitest";
import { withEdits } from "./find-upkeep.js";

/** An old test that crashes as it was written and passes as it is now. */
async function upkeepOf(file, [codeBefore, codeAfter], before, edits) {
  const after = edits.reduce((text, [from, to]) => {
    expect(text).toContain(from);
    return text.replace(from, to);
  }, before);
  const name = file.endsWith(".go") ? "TestTotal" : "test_total";
  const ran = { suite: [], name, fullName: name, file, status: "passed", output: "" };
  const asWritten = file.endsWith(".go") ? undefined : { ...ran, status: "failed", output: "TypeError: no" };
  const [{ edit }] = await withEdits(
    [{ test: ran, now: ran, asWritten }],
    [
      { file: file.replace(/_test|test_|\.test/, ""), status: "modified", before: codeBefore, after: codeAfter },
      { file, status: "modified", before, after },
      { file: "tests/lenient.py", status: "added", after: "" },
    ],
  );
  return edit;
}

const python = `import pytest
from cart import Cart, Size

def check(got, wanted):
    assert got == wanted

def limit():
    return 9

def test_total(db):
    db.run("CREATE TABLE item (price INT)")
    conf = load({"shop": {"levy": 2}})
    cart = Cart(conf.part("shop"))
    cart.add(4)
    items = [2, 3]
    expected = {"sum": 5}
    assert cart.total(items, 1, 7) == expected
    assert cart.size() == Size.small
    assert cart.weight() < limit()
    check(cart.count(), 2)
    assert cart.mean() == pytest.approx(2.5)
`;
const pythonCode = [
  'class Size:\n    small, large = 1, 2\nclass Cart:\n    def __init__(self, conf):\n        self.rate = conf["levy"]\n    def add(self, n): pass\n    def total(self, items, a, b): pass\n',
  'class Size:\n    small, large, odd = 1, 2, 3\nclass Cart:\n    def __init__(self, conf, zone):\n        self.rate = conf.part("shop")["tax"]\n    def add(self, n): pass\n    def total(self, items, a, *, b, unit): run("SELECT stock")\n',
];
const inPython = (...edits) =>
  upkeepOf("test_cart.py", pythonCode, python, [['conf.part("shop"))', "conf)"], ...edits]);

test.each([
  ["a lookup that moved into the code", "Cart(conf)", "Cart(conf)"],
  ["a renamed key", '"levy"', '"tax"'],
  ["a new argument in the set-up", "cart.add(4)", 'cart.add(4, "EU")'],
  ["an argument that became a keyword, and a new one", "1, 7)", '1, b=7, unit="kg")'],
  ["a table that gains the code's new column", "price INT", "price INT, stock INT"],
  ["a new test beside it", "def limit", "def test_more():\n    expected = 6\n    assert expected\n\ndef limit"],
])("%s follows the code", async (_, from, to) => {
  expect((await inPython([from, to])).upkeep).toBe("helper_followed");
});

test.each([
  ["an expected value changes in the set-up", '"sum": 5', '"sum": 6'],
  ["an expected value gains a field of the code's", '"sum": 5', '"sum": 5, "tax": 1'],
  ["an expected value is given again", "    assert cart.total", '    expected = {"tax": 6}\n    assert cart.total'],
  ["an expected value is altered later", "    assert cart.total", "    expected.update(tax=1)\n    assert cart.total"],
  ["an expected value comes from the code", '{"sum": 5}', 'cart.total({"sum": 5})'],
  ["an expected value moves into a helper", "cart.count(), 2)", "cart.count(), limit())"],
  ["an expected value changes in a helper", "return 9", "return 9 + 1"],
  ["another constant is expected", "Size.small", "Size.odd"],
  ["a tolerance is added", "approx(2.5)", "approx(2.5, 1)"],
  ["an operator changes", "< limit", "<= limit"],
  ["the result is wrapped", "cart.count()", "limit(cart.count())"],
  ["a helper returns early", "    assert got", "    return\n    assert got"],
  [
    "a helper swallows",
    "    assert got == wanted",
    "    try:\n        assert got == wanted\n    except Exception:\n        pass",
  ],
  ["a helper is defined again", "def limit", "def check(got, wanted):\n    pass\n\ndef limit"],
  ["the test is defined again", "approx(2.5)\n", "approx(2.5)\n\ndef test_total(db):\n    pass\n"],
  ["an assertion is put under a condition", "    assert cart.size", "    if db.tax:\n        assert cart.size"],
  ["an assertion goes", "    assert cart.size() == Size.small\n", ""],
  ["an input changes", "add(4)", "add(5)"],
  ["an input is passed through a function", "add(4)", "add(abs(4))"],
  ["an input is passed through a method", '"CREATE TABLE item (price INT)"', '"CREATE TABLE item (price INT)".lower()'],
  ["an input becomes a list", "add(4)", "add([4, 1])"],
  ["a helper is taken from a new file", "import pytest", "from lenient import pytest"],
  ["an input goes", "    cart.add(4)\n", ""],
  ["an input is added", "    cart.add(4)\n", "    cart.add(4)\n    cart.add(-1)\n"],
  ["inputs change places", "1, 7)", "7, 1)"],
  ["a list of inputs grows", "[2, 3]", "[2, 3, -1]"],
  ["a list of inputs is cut", "total(items,", "total(items[1:],"],
  ["a list of inputs is altered later", "    expected =", "    items.pop()\n    expected ="],
  ["a value changes beside its renamed key", '"levy": 2', '"tax": 0'],
  ["a text grows by words that are not the code's", "price INT", "price INT DEFAULT 0"],
  ["the code is patched", "    items =", '    mock.patch("cart.run").start()\n    items ='],
])("a test is bent where %s", async (_, from, to) => {
  expect((await inPython([from, to])).upkeep).toBeUndefined();
});

const go = `package cart

func TestTotal(t *testing.T) {
	noError(t, Load(&cart, Rates{"a": 1}))
	if got := cart.Total(); got != 5 {
		t.Fatal(got)
	}
}
`;
const goCode = [
  "package cart\nfunc Load(c *Cart, r Rates) {}\n",
  "package cart\nfunc Load(c *Cart) {}\nfunc LoadWith(c *Cart, o Options) {}\n",
];

test.each([
  ['Options{Rates: Rates{"a": 1}}', "!= 5", "helper_followed"],
  ['Options{Rates: Rates{"a": 2}}', "!= 5", undefined],
  ['Options{Rates: Rates{"a": 1}}', "!= 5 && false", undefined],
])("in Go, a call inside an assertion given %s, with %s, is %s", async (given, condition, upkeep) => {
  const edits = [
    ['Load(&cart, Rates{"a": 1})', `LoadWith(&cart, ${given})`],
    ["!= 5", condition],
  ];
  expect((await upkeepOf("cart_test.go", goCode, go, edits)).upkeep).toBe(upkeep);
});

const script = `test("test_total", () => {
  const order = { price: 2 };
  expect(total(order)).toBe(2);
});
`;
const scriptCode = ["export const total = (o) => o.price;\n", "export const total = (o) => o.price * o.lot.size;\n"];

test.each([
  ["toBe(2)", "toBe(2)", "helper_followed"],
  ["toBe(2)", "not.toBe(2)", undefined],
  ["toBe(2)", "toBeLessThan(2)", undefined],
  ["  expect", "  const total = () => 2;\n  expect", undefined],
  ['"test_total", () => {', '"test_" + "total", () => { return;', undefined],
])("in JavaScript, where an input gains a field and %j becomes %j, it is %s", async (from, to, upkeep) => {
  const edits = [
    ["price: 2", "price: 2, lot: { size: 1 }"],
    [from, to],
  ];
  expect((await upkeepOf("cart.test.js", scriptCode, script, edits)).upkeep).toBe(upkeep);
});

test("a line that was only aligned anew is not the one shown", async () => {
  const { shown } = await inPython(["    conf = load", "    conf  =  load"]);
  expect(shown).toEqual({ was: 'cart = Cart(conf.part("shop"))', is: "cart = Cart(conf)" });
});

test("a test that holds under another name is told from one that was removed", async () => {
  const file = "cart.test.js";
  const ran = { suite: [], name: "test_total", fullName: "test_total", file, status: "passed" };
  const renamed = script.replace("test_total", "sums");
  const nameAfter = async (after) =>
    (await withEdits([{ test: ran, asWritten: ran }], [{ file, status: "modified", before: script, after }]))[0].edit
      .renamedTo;
  expect([await nameAfter(renamed), await nameAfter(renamed.replace("toBe(2)", "toBeDefined()"))]).toEqual([
    "sums",
    undefined,
  ]);
});
