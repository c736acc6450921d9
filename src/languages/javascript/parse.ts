import { type CallExpression, type Node, type Program, parseSync, Visitor } from "oxc-parser";

export type Statement = Program["body"][number];

/** A JavaScript or TypeScript file that parses. */
export interface Script {
  text: string;
  statements: Statement[];
  textOf(node: Pick<Node, "start" | "end">): string;
}

export function isScript(file: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(file) && !/\.d\.[cm]?ts$/.test(file);
}

/** Undefined when the text has a syntax error. */
export function parseScript(file: string, text: string): (Script & { program: Program }) | undefined {
  const lang = /\.[cm]?js$/.test(file) ? "jsx" : undefined;
  const { program, errors } = parseSync(file, text, { lang, preserveParens: false });
  if (errors.length > 0) return undefined;
  return { text, program, statements: program.body, textOf: ({ start, end }) => text.slice(start, end) };
}

const testCall = /^(?:\w+\.)?[xf]?(?:describe|suite|context|it|test|specify)\b/;

/** The tests and suites that the statement at an offset declares: one, or those of a loop. */
export function scriptTitles(file: string, source: string): (offset: number) => string[][] {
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
