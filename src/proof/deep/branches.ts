import { type Grammar, type Node, statementsOf } from "../../languages/grammar.js";

/** One way through a condition, in a form that can be known again after a change. */
export interface Branch {
  file: string;
  /** Of its first statement, or of the value that it is. */
  start: number;
  end: number;
  line: number;
  /** What leads into it, and what it does, both without layout. */
  head: string;
  body: string;
}

const forks =
  /^(?:if_(?:statement|expression)|(?:else|elif|catch|except|case)_clause|match_arm|switch_rule|(?:expression|default|type|communication)_case)$/;
const cases = /^switch_(?:case|default|block_statement_group)$/;

export function listBranches(grammar: Grammar, file: string, root: Node): Branch[] {
  const describe = (fork: Node, whole: Node, first: Node): Branch => ({
    file,
    start: first.startIndex,
    end: whole.endIndex,
    line: first.startPosition.row + 1,
    head: withoutLayout(fork.text.slice(0, first.startIndex - fork.startIndex)) || withoutLayout(fork.text),
    body: withoutLayout(whole.text.slice(first.startIndex - whole.startIndex)),
  });
  const inBlocks = root.descendantsOfType(grammar.blocks).flatMap((block) => {
    // Go's statements lie in a list inside the block, and a case may have a block of its own.
    const around = [block, block.parent, block.parent?.type === "block" ? block.parent.parent : null];
    const fork = around.find((node) => node && (forks.test(node.type) || cases.test(node.type)));
    const [first] = statementsOf(grammar, block);
    const isInner = block.parent?.type === "block" && block.type !== "statement_list";
    return fork && first && !isInner && !/block$/.test(first.type) ? describe(fork, block, first) : [];
  });
  return [...inBlocks, ...listBareBranches(grammar, root).map((node) => describe(node.parent ?? node, node, node))];
}

/** Those with no block around them: `if (a) return b`, and both values of `a ? b : c`. */
export function listBareBranches(grammar: Grammar, root: Node): Node[] {
  const types = ["if_statement", "ternary_expression", "conditional_expression", "match_arm"];
  return root.descendantsOfType(types).flatMap((fork) => {
    const parts = fork.namedChildren.filter(({ type }) => !type.includes("comment"));
    const ways =
      fork.type === "conditional_expression"
        ? [parts[0], parts[2]]
        : ["consequence", "alternative", "value"].map((field) => fork.childForFieldName(field));
    return ways.flatMap((way) => {
      const node = way?.type === "else_clause" ? way.lastNamedChild : way;
      const isBare = node && !/block$|_clause$/.test(node.type) && !types.includes(node.type);
      return isBare && grammar.enclose?.(node, "") ? node : [];
    });
  });
}

/**
 * The branches that a change adds. One that was moved, laid out anew, renamed or reworded is the old one, and where as
 * many went as came, we do not say which is new.
 */
export function addedBranches(
  old: readonly Branch[],
  now: readonly Branch[],
  isOnAddedLine: (one: Branch) => boolean,
): Branch[] {
  let came = now.toSorted((a, b) => +isOnAddedLine(a) - +isOnAddedLine(b));
  const unpaired = new Set(old);
  for (const printOf of likenesses) {
    const waiting = new Map<string, Branch[]>();
    for (const branch of unpaired) waiting.set(printOf(branch), [...(waiting.get(printOf(branch)) ?? []), branch]);
    came = came.filter((branch) => {
      const twin = waiting.get(printOf(branch))?.pop();
      return !(twin && unpaired.delete(twin));
    });
  }
  return came.length > unpaired.size ? came.filter(isOnAddedLine) : [];
}

const likenesses: ((branch: Branch) => string)[] = [
  ({ head, body }) => `${head} ${body}`,
  ({ head }) => head,
  ({ head, body }) => `${head} ${body}`.replace(/[\p{L}_$][\p{L}\p{N}_$]*/gu, "x"),
  ({ body }) => body,
];

/** Formatters add and drop these signs. */
function withoutLayout(text: string): string {
  return (text.slice(0, 2000).match(/[\p{L}\p{N}_$]+|[^\s(){},;:"'`]/gu) ?? []).join(" ");
}
