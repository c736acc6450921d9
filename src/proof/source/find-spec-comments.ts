import { type CallExpression, type Node, Visitor } from "oxc-parser";
import { type Block, outlinePython } from "./outline-python.js";
import { isScript, parseScript } from "./parse-script.js";

/** A `spec:` comment, and the test or suite that it stands above. */
export interface SpecComment {
  /** What follows `spec:`. */
  text: string;
  /** Outermost first. In Go and Rust only the last is known. A computed title reads `${}`. */
  titles: string[];
}

const specComment = /^[ \t]*(?:\/\/[/!]?|#|\/?\*+)[ \t]*spec:[ \t]*(.{1,500}).*$/gim;
const blankOrComment = /^\s*(?:$|\/\/|\/?\*|#(?!\[))/;
const testCall = /^(?:\w+\.)?[xf]?(?:describe|suite|context|it|test|specify)\b/;

/** Finds the comments in JavaScript, TypeScript, Python, Go and Rust, past decorators, attributes and other comments. */
export function findSpecComments(file: string, source: string): SpecComment[] {
  const comments = [...source.matchAll(specComment)];
  if (comments.length === 0) return [];
  const titlesAt = isScript(file)
    ? scriptTitles(file, source)
    : file.endsWith(".py")
      ? pythonTitles(source)
      : undefined;
  let code = 0;
  return comments.flatMap(({ 0: line, 1: text = "", index }) => {
    if (code < index + line.length) code = nextCode(source, index + line.length);
    const found = titlesAt?.(code) ?? nativeTitles(source.slice(code, code + 4000));
    return found.map((titles) => ({ text: text.replace(/\*\/.*/, "").trim(), titles }));
  });
}

function nextCode(source: string, from: number): number {
  for (let start = from; start < source.length; ) {
    const end = source.indexOf("\n", start) + 1 || source.length;
    const line = source.slice(start, end);
    if (!blankOrComment.test(line)) return end - line.trimStart().length;
    start = end;
  }
  return source.length;
}

/** The tests and suites that the statement at an offset declares: one, or those of a loop. */
function scriptTitles(file: string, source: string): (offset: number) => string[][] {
  const script = parseScript(file, source);
  if (!script) return () => [];
  const declared = new Map<number, string[][]>();
  const open: Node[] = [];
  const suites: { call: CallExpression; titles: string[] }[] = [];
  const enter = (node: Node) => void open.push(node);
  const leave = () => void open.pop();
  new Visitor({
    ...{ ExpressionStatement: enter, ForOfStatement: enter, ForInStatement: enter, ForStatement: enter },
    ...{ "ExpressionStatement:exit": leave, "ForOfStatement:exit": leave },
    ...{ "ForInStatement:exit": leave, "ForStatement:exit": leave },
    CallExpression(call) {
      const [title, ...rest] = call.arguments;
      if (!title || rest.length === 0 || !testCall.test(script.textOf(call.callee))) return;
      const outer = suites.at(-1);
      const titles = [...(outer?.titles ?? []), titleOf(title)];
      for (const { start } of open.filter((statement) => statement.start > (outer?.call.start ?? -1))) {
        if (!declared.get(start)?.push(titles)) declared.set(start, [titles]);
      }
      suites.push({ call, titles });
    },
    "CallExpression:exit"(call) {
      if (suites.at(-1)?.call === call) suites.pop();
    },
  }).visit(script.program);
  return (offset) => declared.get(offset) ?? [];
}

function titleOf(node: Node): string {
  const computed = "$".concat("{}");
  if (node.type === "Literal") return String(node.value);
  if (node.type === "BinaryExpression") return titleOf(node.left) + titleOf(node.right);
  return node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.cooked).join(computed) : computed;
}

function pythonTitles(source: string): (offset: number) => string[][] {
  const within = (blocks: Block[], offset: number): string[] | undefined => {
    const block = blocks.find(({ start, end }) => start <= offset && offset < end);
    const name = block && /^(?:async +def|def|class) +(\p{ID_Continue}+)/u.exec(block.head)?.[1];
    if (!block || offset < (block.body[0]?.start ?? block.end)) return name ? [name] : undefined;
    const inner = within(block.body, offset);
    return inner && name ? [name, ...inner] : inner;
  };
  const blocks = outlinePython(source);
  return (offset) => [within(blocks, offset) ?? []].filter((titles) => titles.length > 0);
}

function nativeTitles(code: string): string[][] {
  const declaration =
    /^[ \t]*(?:#\[.*\] +)?(?:pub(?:\(\w+\))? +)?(?:async +)?(?:func|fn|mod) +(\p{ID_Continue}+)/mu.exec(code);
  const subtest = /^\w+\.Run\("([^"\n]+)"/.exec(code)?.[1];
  const name = subtest ?? (declaration?.index === 0 || code.startsWith("#[") ? declaration?.[1] : undefined);
  return name ? [[name]] : [];
}
