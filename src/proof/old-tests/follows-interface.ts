import { diffArrays } from "diff";
import type { Step, Term } from "../../languages/read-steps.js";

/** What the change did to the words of the product's code. Only these can explain an edit to a test. */
export interface CodeWords {
  /** A name in a changed file, before or after. */
  has(name: string): boolean;
  isGone(name: string): boolean;
  isFresh(name: string): boolean;
  /** A word on a line that was added or removed. */
  isTouched(word: string): boolean;
  /** A string that the added lines hold. */
  tookOver(text: string): boolean;
}

/** What a term is to the assertions: part of what they compare, handed to the code for them, or neither. */
type Role = "expected" | "input" | "setUp";
type Cast = Term & { role: Role };

const dodges = /^(?:try|catch|except|recover|suppress|xfail|[sS]kip\w*|(?:monkey)?patch|mock|spyOn|stub|setattr)$/;
const leaves = /^(?:return|continue|break)$/;
export const words = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];

/**
 * Whether a test file's statements were edited only to follow the code's interface. They keep their order, values and
 * operators. What is expected may only be renamed, and what is handed to the code may also gain arguments and fields.
 */
export function followsInterface(was: readonly Step[], is: readonly Step[], code: CodeWords): boolean {
  const own = new Set([...was, ...is].flatMap(({ binds }) => binds));
  const isHandedOver = ({ givenTo }: Term): boolean => givenTo.some((name) => code.has(name));
  const expected = namesRead(was, (term) => /^(?:name|member)$/.test(term.kind) && !isHandedOver(term));
  const data = namesRead(was, ({ kind }) => kind === "name" || kind === "member");
  const asserted = new Set(was.flatMap(({ asserts, terms }) => (asserts ? terms.filter(isName).map(textOf) : [])));
  const oldNames = new Set(was.flatMap(({ terms }) => terms.map(textOf)));

  function cast(terms: Term[], step: Step): Cast[] {
    const [compares, feeds] = [reaches(step, expected), reaches(step, data)];
    return terms.map((term) => ({
      ...term,
      role: compares && !isHandedOver(term) ? "expected" : feeds ? "input" : "setUp",
    }));
  }

  function isEditOf(old: Step, now: Step): boolean {
    if (old.depth !== now.depth || old.asserts !== now.asserts) return false;
    const [before, after] = [cast(old.terms, old), cast(now.terms, old)];
    const [lost, gained] = [without(before, after, keyOf), without(after, before, keyOf)];
    const grown = new Map(lost.flatMap((one) => gained.filter((to) => grewInto(one, to)).map((to) => [one, to])));
    const valuesOf = (terms: Cast[], others: Cast[]) =>
      terms.filter((term) => term.kind === "value" && !others.includes(term)).map(textOf);
    const mayGo = (term: Cast): boolean => {
      const { kind, text, role } = term;
      if (kind === "value") return grown.has(term) || (movedIntoCode(term) && !gained.some((to) => to.kind === kind));
      if (kind === "sign" || kind === "item") return false;
      if (role === "expected" && !isCall(term)) return code.isGone(text);
      return code.isGone(text) || (code.isTouched(text) && (kind === "key" || !own.has(text)));
    };
    const actsOnOldTerm = (call: Cast): boolean =>
      after.some(
        (term, at) =>
          !gained.includes(term) && (term.givenTo.includes(call.text) || (call.isMember && after[at + 1] === call)),
      );
    const mayCome = (term: Cast): boolean => {
      const { kind, text, role } = term;
      if (kind === "sign" || (isName(term) && dodges.test(text))) return false;
      if (kind === "item") return role === "setUp" && !reaches(old, asserted);
      if (role === "setUp") return kind !== "callee" || isTheCodes(text) || !actsOnOldTerm(term);
      if (role === "input") return kind !== "callee" || isTheCodes(text);
      // One name takes the place of another.
      const count = (terms: Cast[]) => terms.filter((one) => one.role === role && one.kind === kind).length;
      return (
        kind !== "value" && count(gained) <= count(lost) && (isCall(term) ? code.isTouched(text) : code.isFresh(text))
      );
    };
    const isReplaced = (term: Cast): boolean =>
      term.role !== "expected" || gained.some(({ role, kind }) => role === term.role && kind === term.kind);
    return (
      lost.every((term) => mayGo(term) && isReplaced(term)) &&
      gained.every(mayCome) &&
      isWithin(valuesOf(before, lost), valuesOf(after, []))
    );
  }

  const isTheCodes = (name: string): boolean => code.isTouched(name) && !own.has(name);
  const movedIntoCode = ({ role, isString, text }: Cast): boolean =>
    role === "setUp" && isString === true && code.tookOver(text);

  /** As a hand-made table gains the column that the code now reads. */
  function grewInto(old: Cast, now: Cast): boolean {
    const [before = [], after = []] = [old, now].map(({ text }): string[] => text.match(/[\p{L}\p{N}_]+|\S/gu) ?? []);
    return (
      [old, now].every(({ role, kind, isString }) => role === "setUp" && kind === "value" && isString) &&
      before.length > 0 &&
      isWithin(before, after) &&
      words(without(after, before, String).join(" ")).some(code.isTouched)
    );
  }

  const mayBeDropped = (step: Step): boolean =>
    !reaches(step, data) &&
    step.terms.every(({ kind }) => kind !== "value") &&
    step.terms.some(({ text }) => code.isGone(text));

  function mayBeAdded(step: Step): boolean {
    const { terms, binds, subject = "", owner, asserts } = step;
    if (terms.some(({ kind, text }) => kind !== "value" && dodges.test(text))) return false;
    const hasOldOwner = was.some((old) => `${old.owner}` === `${owner}`);
    const isInNewFunction = !hasOldOwner || binds.some((name) => !oldNames.has(name));
    if (!isInNewFunction && terms.some(({ kind, text }) => kind === "sign" && leaves.test(text))) return false;
    if (binds.some((name) => asserted.has(name) || data.has(name))) return false;
    if (hasOldOwner && binds.includes(owner.at(-1) ?? "")) return false;
    if (asserts) return true;
    if (expected.has(subject)) return false;
    return !(asserted.has(subject) || data.has(subject)) || terms.some(({ text }) => code.isFresh(text));
  }

  return listEdits(was, is).every(({ removed, added }) => {
    let rest = added;
    for (const old of removed) {
      const at = rest.findIndex((now) => isEditOf(old, now));
      if (at < 0 ? !mayBeDropped(old) : !rest.slice(0, at).every(mayBeAdded)) return false;
      rest = rest.slice(at + 1);
    }
    return rest.every(mayBeAdded);
  });
}

const textOf = ({ text }: Term): string => text;
const isName = ({ kind }: Term): boolean => /^(?:name|member|callee|receiver)$/.test(kind);
const isCall = ({ kind }: Term): boolean => kind === "callee" || kind === "receiver";
const keyOf = ({ role, kind, text, isString }: Cast): string =>
  `${role} ${/^(?:value|sign|item)$/.test(kind) ? `${kind} ${isString}` : "name"} ${text}`;

const reaches = ({ asserts, binds, subject }: Step, names: ReadonlySet<string>): boolean =>
  asserts || [...binds, subject ?? ""].some((name) => names.has(name));

/** The names that assertions read, directly or through the statements that give those a value. */
function namesRead(steps: readonly Step[], counts: (term: Term) => boolean): Set<string> {
  const helpers = new Set(steps.flatMap(({ binds }) => binds));
  const names = new Set<string>();
  for (let size = -1; size !== names.size; ) {
    size = names.size;
    for (const { terms } of steps.filter((step) => reaches(step, names))) {
      const read = terms.filter((term) =>
        counts(term.kind === "callee" && helpers.has(term.text) ? { ...term, kind: "name" } : term),
      );
      for (const { text } of read) if (text !== "self") names.add(text);
    }
  }
  return names;
}

/** Each stretch of statements that differs. */
function listEdits(was: readonly Step[], is: readonly Step[]): { removed: Step[]; added: Step[] }[] {
  const spell = ({ depth, terms }: Step) =>
    JSON.stringify([depth, terms.map(({ text, isString }) => [text, isString])]);
  const edits: { removed: Step[]; added: Step[] }[] = [{ removed: [], added: [] }];
  const [old, now] = [[...was], [...is]];
  for (const { added, removed, count } of diffArrays(was.map(spell), is.map(spell))) {
    const [from, to] = [added ? [] : old.splice(0, count), removed ? [] : now.splice(0, count)];
    if (added) edits.at(-1)?.added.push(...to);
    else if (removed) edits.at(-1)?.removed.push(...from);
    else edits.push({ removed: [], added: [] });
  }
  return edits;
}

/** Whether `some` come in `all`, in their order. */
function isWithin(some: readonly string[], all: readonly string[]): boolean {
  return all.reduce((found, item) => found + Number(item === some[found]), 0) === some.length;
}

/** Each of `others` takes one of `items` away. */
export function without<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(keyOf(item)) ?? 0;
    left.set(keyOf(item), count - 1);
    return count <= 0;
  });
}
