import fc from "fast-check";
import { parseSync } from "oxc-parser";
import { expect, test } from "vitest";
import { declareScriptNames } from "./declare-empty.js";

const emptiness = { returns: "inert", moved: new Set() };

/** Ways to declare one name. The word SECRET stands for behaviour, which must never reach the old code. */
const declarations = [
  (name) => `export async function* ${name}<T>(a: T, ...rest) { yield "SECRET"; }`,
  (name) => `export function ${name}(a: string): string;\nexport function ${name}(a: any) { return "SECRET"; }`,
  (name) => `export const ${name} = Object.freeze({ a: "SECRET", 1: -2, get b() { return "SECRET" } } as const)`,
  (name) => `export const { ${name} } = load("SECRET")`,
  (name) => `export let ${name}: number`,
  (name) => `export class ${name} {}`,
  (name) =>
    `export abstract class ${name} extends Error { #a = 1; static b = "SECRET"; abstract c(): void; *[Symbol.iterator]() { yield "SECRET" } "d-e"() {} }`,
  (name) => `export enum ${name} { A }`,
  (name) => `export enum ${name} { A, B = "SECRET" }`,
  (name) => `export { ${name} } from "./other.js"`,
  (name) => `import ${name} from "./other.js"\nexport { ${name} }`,
  (name) => `export * as ${name} from "./other.js"`,
  (name) => `export interface ${name}Shape { a: string }`,
];
const exportsOf = (text) => {
  const { errors, module } = parseSync("a.ts", text, { showSemanticErrors: true });
  expect(
    errors.map(({ message }) => message),
    text,
  ).toEqual([]);
  return module.staticExports.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name));
};

test("the result parses, exports every old and new name, and holds none of the new behaviour", () => {
  const file = fc
    .array(fc.constantFrom(...declarations), { maxLength: 4 })
    .map((forms) => forms.map((form, index) => form(`name${index}`)).join(";\n"));
  const property = fc.property(file, file, (old, after) => {
    const before = old.replaceAll("SECRET", "old");
    const text = declareScriptNames("a.ts", before, after, emptiness);
    expect(new Set(exportsOf(text))).toEqual(new Set([...exportsOf(before), ...exportsOf(after)]));
    expect(text).not.toContain("SECRET");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["export interface Cart { a: 1 }", "export class Cart { total() { return 'SECRET' } }"],
  ["export type Cart = 'a';", "export enum Cart { A = 'SECRET' }"],
  ["interface Cart {}\nexport type { Cart };", "class Cart {}\nexport { Cart };"],
  ["export type { Cart, Item } from './cart.js';", "export { Cart, type Item } from './cart.js';"],
])("a type that becomes a value is exported as one: %s", (before, after) => {
  const text = declareScriptNames("a.ts", before, after, emptiness);
  expect(exportsOf(text)).toContain("Cart");
  expect(text).toContain("export { Cart }");
  expect(text).not.toMatch(/SECRET|interface Cart|type Cart|type \{ Cart/);
});

test("a file that gains no name is left as it was", () => {
  const before = "// é\nexport const a = () => 1;\n";
  expect(declareScriptNames("a.js", before, before.replace("1", "2"), emptiness)).toBe(before);
});
