// What the demo says in place of a model. Written by hand, not recorded.

const outline = (path, signature, task, read = []) => ({
  files: [{ path, exports: [signature], task }],
  read,
  tests_changed: [],
});

/** The planner's reply to the request that holds `cue`, a part of the sprint's criteria. */
export const outlines = [
  {
    cue: "amountDue(20)",
    outline: outline("src/due.js", "amountDue(amount)", "Add shippingFee(amount) to the amount.", ["src/shipping.js"]),
  },
  {
    cue: "loyaltyPoints(30)",
    outline: outline("src/points.js", "loyaltyPoints(amount)", "Divide the amount by 10 and round down."),
  },
  {
    cue: "shippingFee(20)",
    outline: outline("src/shipping.js", "shippingFee(amount)", "Return 0 for 50 or more, else 5."),
  },
];

function testFile(name, source, cases) {
  const imports = `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${source}";
`;
  const tests = cases.map(
    ([title, given, expected]) => `test("${title}", () => {\n  assert.equal(${name}(${given}), ${expected});\n});\n`,
  );
  return [imports, ...tests].join("\n");
}

/** Each file's versions, in the order in which they are given. The last one repeats. */
export const files = {
  "test/shipping.test.js": [
    testFile("shippingFee", "shipping.js", [
      ["feat-1/AC1 a small order pays for shipping", 20, 5],
      ["feat-1/AC2 an order at the limit ships free", 50, 0],
    ]),
  ],
  "src/shipping.js": [
    // Wrong at exactly 50, which feat-1/AC2 catches.
    "export function shippingFee(amount) {\n  return amount > 50 ? 0 : 5;\n}\n",
    "export function shippingFee(amount) {\n  return amount >= 50 ? 0 : 5;\n}\n",
  ],
  "test/points.test.js": [
    testFile("loyaltyPoints", "points.js", [
      ["feat-2/AC1 each ten earns a point", 30, 3],
      ["feat-2/AC2 a remainder earns nothing", 47, 4],
    ]),
  ],
  "src/points.js": ["export function loyaltyPoints(amount) {\n  return Math.floor(amount / 10);\n}\n"],
  "test/due.test.js": [
    testFile("amountDue", "due.js", [
      ["feat-3/AC1 shipping is added", 20, 25],
      ["feat-3/AC2 free shipping adds nothing", 60, 60],
    ]),
  ],
  "src/due.js": [
    `import { shippingFee } from "./shipping.js";

export function amountDue(amount) {
  return amount + shippingFee(amount);
}
`,
  ],
};
