import { expect, test } from "vitest";
import { assertsNothing } from "./test-text.js";

const python = (body) => assertsNothing({ name: "test_a", file: "test_a.py" }, `def test_a():\n    ${body}\n`);
const script = (body) => assertsNothing({ name: "a", file: "a.test.js" }, `test("a", (t) => {\n  ${body}\n});\n`);

test.each([
  [python, "size(checked=True)"],
  [python, "cart.checkout(coupon=1)  # verify that it works"],
  [python, '"""Should not raise."""\n    size(1)\n    assert True'],
  [script, 'size("expected", 1); // assert later'],
  [script, "size(1);\n  expect(true).toBe(true);\n  assert.ok(true);"],
])("a word that only sounds like an assertion is none (%#)", (judge, body) => {
  expect(judge(body)).toBe(true);
});

test.each([
  [python, "assert size(1) // 2 == 1"],
  [python, "assert 1 == size(1)"],
  [python, "with pytest.raises(ValueError):\n        size(1)"],
  [python, "self.assertEqual(size(1), 2)"],
  [python, "check_size(size(1))"],
  [script, 'expect(size("//")).toBe(2);'],
  [script, "size(1).should.equal(2);"],
  [script, "strictEqual(size(1), 2);"],
  [script, "t.is(size(1), 2);"],
])("an assertion is found in any usual style (%#)", (judge, body) => {
  expect(judge(body)).toBe(false);
});
