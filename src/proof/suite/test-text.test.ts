import { expect, test } from "vitest";
import { readTestFile } from "../../languages/read-tests.js";
import { findTest } from "./test-text.js";

const found = async (file, text, ...suite) =>
  findTest(await readTestFile(file, text), { name: suite.pop(), suite, file });
const python = (body, head = "") => found("test_a.py", `${head}\ndef test_a(self, run):\n    ${body}\n`, "test_a[1]");
const script = (body, head = "") =>
  found("test/a.test.js", `${head}\ntest("a", (t) => {\n  ${body}\n});\ntest("b", () => assert(b));`, "a");
const go = (body) => found("a_test.go", `package a\nfunc TestA(t *testing.T) {\n${body}\n}\n`, "pkg", "TestA", "row");
const rust = (body, head = "") => found("tests/a.rs", `#[test]\n${head}\nfn a() { ${body} }`, "a");
const java = (body) => found("ATest.java", `class ATest { @Test void a() { ${body} } }`, "ATest", "a()");

test.each([
  [python, "size(checked=True)"],
  [python, "cart.checkout(coupon=1)  # verify that it works"],
  [python, '"""Should not raise."""\n    size(1)\n    assert True'],
  [python, "try:\n        assert size(1)\n    except Exception:\n        pass"],
  [script, 'size("expected", 1); // assert later'],
  [script, "size(1);\n  expect(true).toBe(true);\n  assert.ok(true); assert.equal(1, 1);"],
  [script, "expect(size(1));"],
  [script, "return;\n  assert.equal(size(1), 2);"],
  [script, "make(1);", "const make = (n) => size(n);"],
  [go, 't.Run("row", func(t *testing.T) { t.Log(Size(1)) })'],
  [rust, 'println!("{}", size(1));'],
  [java, "Box.size(1);"],
])("what cannot fail a test is no assertion (%#)", async (read, body, head) => {
  expect((await read(body, head)).assertions).toEqual([]);
});

test.each([
  [python, "assert size(1) // 2 == 1"],
  [python, "with pytest.warns(UserWarning):\n        size(1)"],
  [python, "self.assertEqual(size(1), 2)"],
  [python, "self.inherited(size(1))"],
  [python, "run(size(1))"],
  [python, "in_thread(sized)", "def sized():\n    assert size(1)"],
  [python, "outer(1)", "def inner(n):\n    assert n\ndef outer(n):\n    inner(size(n))"],
  [script, 'expect(size("//")).toBe(2);'],
  [script, "size(1).should.be.true;"],
  [script, "strictEqual(size(1), 2);"],
  [script, "t.is(size(1), 2);"],
  [script, 'return request(app)\n.get("/")\n.expect(200);'],
  [script, "roundTrip(1);", 'import { roundTrip } from "./kit.js";'],
  [go, 'rows := []row{\n{"row", func() int { return 1 }},\n}\nt.Run("row", func(t *testing.T) { t.Fatal(rows) })'],
  [go, "same(t, Size(1), 2)"],
  [rust, "assert_eq!(size(1), 2);"],
  [rust, "size(1);", "#[should_panic]"],
  [java, "Assert.assertEquals(2, Box.size(1));"],
])("an assertion is found in any usual style (%#)", async (read, body, head) => {
  expect((await read(body, head)).assertions).toHaveLength(1);
});

test("namesakes are told apart by their suites, and where they cannot be, none is found", async () => {
  const text =
    'describe("x", () => { it("a", () => {}); });\ndescribe("y", () => { it("a", () => {}); it("b", () => {}); it("b", () => {}); });';
  expect((await found("a.test.js", text, "y", "a")).line).toBe(2);
  expect(await found("a.test.js", text, "y", "b")).toBeUndefined();
});
