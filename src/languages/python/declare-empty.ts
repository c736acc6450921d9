import { type Emptiness, fingerprint, type Insertion, insertAll, otherNumber } from "../emptiness.js";
import { importsOfBlock } from "./imports.js";
import { outlinePython, type PythonBlock } from "./outline.js";

/** The old text of a Python file, plus every name that the new text adds, declared but empty. */
export function declarePythonNames(before: string, after: string, emptiness: Emptiness): string {
  const oldNames = byName(listPythonNames(outlinePython(before)));
  const names = listPythonNames(outlinePython(after));
  const insertions = names.flatMap((entry) => addMembers(oldNames.get(entry.name), before, entry, emptiness));
  const lines = names.flatMap((entry) => {
    const was = oldNames.get(entry.name);
    if (entry.name === "__all__" && entry.kind === "value" && was?.block.head !== entry.block.head) {
      return `__all__ = [*globals().get("__all__", []), *(${entry.value})]`;
    }
    if (was) return [];
    const isMoved = entry.block.indent === "" && emptiness.moved.has(fingerprintOf(entry, after));
    return isMoved ? after.slice(entry.block.start, entry.block.end) : emptyPythonName(entry, emptiness);
  });
  if (lines.length === 0 && insertions.length === 0) return before;
  // Moved code may have been written for annotations that are never evaluated.
  const future = before === "" ? ["from __future__ import annotations"] : [];
  return `${[...future, insertAll(before, insertions), inertPython, plainBases, ...lines].join("\n")}\n`;
}

/** The fingerprint of each top-level declaration, by name. */
export function fingerprintPython(text: string): Map<string, string> {
  const declared = listPythonNames(outlinePython(text)).filter(({ kind }) => kind !== "import");
  return new Map(declared.map((entry) => [entry.name, fingerprintOf(entry, text)]));
}

function fingerprintOf({ name, block }: PythonName, text: string): string {
  return fingerprint(name, text.slice(block.start, block.end));
}

function byName(names: readonly PythonName[]): Map<string, PythonName> {
  return new Map(names.map((entry) => [entry.name, entry]));
}

/** What a class that both versions have gains. */
function addMembers(was: PythonName | undefined, before: string, now: PythonName, emptiness: Emptiness): Insertion[] {
  if (was?.kind !== "class" || now.kind !== "class") return [];
  const { block } = was;
  const had = byName(listPythonNames(block.body));
  // An attribute that the old class assigned is not new, and an empty property would hide it.
  const assigned = new Set(before.slice(block.start, block.end).match(/(?<=\bself\.)\w+(?=\s*[:=])/g));
  const members = listPythonNames(now.block.body);
  const inherits = was.bases !== "";
  const added = members
    .filter(({ name }) => !had.has(name) && !assigned.has(name))
    .filter(({ name }) => !(name === "__init__" && (inherits || block.decorators.length > 0)));
  // A base may make a field or a column of what the body assigns, so those are set once the class is made.
  const late = inherits && block.decorators.length === 0 ? added.filter((member) => member.kind === "value") : [];
  const lines = added.flatMap((member) =>
    late.some((one) => one === member) ? [] : emptyPythonName(member, emptiness, { inherits }),
  );
  const settings = late
    .filter(({ name }) => !machinery.test(name))
    .map(({ name, value }) => `\n${block.indent}type.__setattr__(${was.name}, "${name}", ${emptyValue(value, true)})`)
    .join("");
  const indent = block.body[0]?.indent ?? `${block.indent}    `;
  const text = lines.map((line) => `\n${indent}${line}`).join("");
  const nested = members.flatMap((member) => addMembers(had.get(member.name), before, member, emptiness));
  if (text + settings === "") return nested;
  if (block.body.length > 0 || text === "") return [...nested, { at: block.end, text: text + settings }];
  // `class Empty: pass` has no block to add to, so its one statement moves to a line of its own.
  const colon = before.indexOf(":", before.indexOf(`${was.name}`, block.start));
  const statement = colon + 1 + (/^[ \t]*/.exec(before.slice(colon + 1, block.end))?.[0].length ?? 0);
  return [
    { at: statement, text: `${text}\n${indent}` },
    { at: block.end, text: settings },
  ];
}

/** A name's own value is truthy, since it exists. Whatever is got from it is falsy, since it is empty. */
const inertPython = `class _Inert:
    def __init__(self, exists=False): self.__dict__["_exists"] = exists
    def __bool__(self): return self._exists
    def __getattr__(self, name):
        if name.startswith("_"): raise AttributeError(name)
        return _Inert()
    def __call__(self, *args, **kwargs): return _Inert()
    def __iter__(self): return iter([_Inert()])
    def __len__(self): return 0
    def __float__(self): return float("nan")
    def __format__(self, spec): return "(empty)"
    __index__ = __len__
    __getitem__ = __setitem__ = __enter__ = __exit__ = __abs__ = __neg__ = __round__ = __call__
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __call__
    __lt__ = __le__ = __gt__ = __ge__ = __call__`;

/** A base with a metaclass of its own, such as an ORM's, turns a class body into behaviour, or refuses an empty one. */
const plainBases = `def _plain_bases(*bases, **options):
    kept = [base for base in bases if type(base).__name__ in ("type", "ABCMeta", "_GenericAlias", "GenericAlias") and "Protocol" not in repr(base)]
    return kept if len(kept) == len(bases) else [type("_Open", (), {"__init__": lambda *args, **kwargs: None})]`;

/** Python rejects any other type from these. */
const fixedResults = new Map([
  ["__init__", "None"],
  ["__str__", '""'],
  ["__repr__", '""'],
  ["__len__", "0"],
  ["__hash__", "0"],
  ["__bool__", "False"],
  ["__iter__", "iter(())"],
  ["__enter__", "args[0]"],
]);
/** Emptied, these would break the object itself, and every test would fail for that alone. */
const machinery = /^__(new|getattr|getattribute|setattr|init_subclass|slots|next|getitem|all)__$/;
const bindingDecorator = /^@(staticmethod|classmethod|property|\w+\.(setter|deleter))$/;

/** Lines that declare a name with none of its behaviour or content. `owner` is the class that it is a member of. */
function emptyPythonName(entry: PythonName, emptiness: Emptiness, owner?: { inherits: boolean }): string[] {
  const { name, block } = entry;
  if (machinery.test(name) && (name !== "__getitem__" || !owner)) return [];
  switch (entry.kind) {
    case "import":
      return ["try:", `    ${entry.statement}`, "except ImportError:", "    pass"];
    case "value":
      return [`${name}${entry.annotated ? ": object" : ""} = ${emptyValue(entry.value, owner !== undefined)}`];
    case "function": {
      const decorators = block.decorators
        .map((decorator) => (decorator.endsWith("cached_property") ? "@property" : decorator))
        .filter((decorator) => bindingDecorator.test(decorator));
      const isAsync = block.head.startsWith("async");
      const result = fixedResults.get(name) ?? (emptiness.returns === "inert" ? "_Inert()" : "None");
      // An override adds no name: the old behaviour is the parent's.
      const mayOverride = owner?.inherits && decorators.length === 0 && !name.startsWith("__");
      const inherited = `    if hasattr(super(), "${name}"): return ${isAsync ? "await " : ""}super().${name}(*args, **kwargs)`;
      const head = `${isAsync ? "async " : ""}def ${name}(${mayOverride ? "self, " : ""}*args, **kwargs):`;
      // Without `__iter__`, a loop over an object asks for items until one raises.
      const bounded =
        name === "__getitem__" ? ["    if isinstance(args[1], int) and args[1] > 999: raise IndexError"] : [];
      return [...decorators, head, ...(mayOverride ? [inherited] : []), ...bounded, `    return ${result}`];
    }
    case "class": {
      // A class inside an old one is made before our function is, so it gets no bases.
      const bases = entry.bases && !owner ? `*_plain_bases(${entry.bases})` : "";
      const members = listPythonNames(block.body).flatMap((member) =>
        emptyPythonName(member, emptiness, { inherits: bases !== "" }),
      );
      const first =
        block.decorators.length > 0 || (owner && entry.bases) ? "def __init__(*args, **kwargs): pass" : "pass";
      return [`class ${name}(${bases}):`, ...[first, ...members].map((line) => `    ${line}`)];
    }
  }
}

function emptyValue(value: string, inClass: boolean): string {
  if (/^-?\d[\d_]*(\.\d*)?$/.test(value)) return otherNumber(Number(value.replaceAll("_", "")), !value.includes("."));
  if (/^-?\d[\d\s_.e*/+-]*$/.test(value)) return /[./e]/.test(value) ? "0.123" : "123";
  if (value === "True" || value === "False") return value === "True" ? "False" : "True";
  if (/^[rfu]{0,2}["']/i.test(value)) return '"(empty)"';
  if (value.startsWith("[")) return "[]";
  if (value.startsWith("(")) return "()";
  if (value.startsWith("{")) return value.includes(":") || value === "{}" ? "{}" : "set()";
  if (inClass) return "None";
  return /^[\w.]+$/.test(value) || /^(\w+\.)?TypeVar\(/.test(value) ? value : "_Inert(True)";
}

/** Something that a module or a class declares. */
type PythonName = { name: string; block: PythonBlock } & (
  | { kind: "import"; statement: string }
  | { kind: "function" }
  | { kind: "class"; bases: string }
  | { kind: "value"; value: string; annotated: boolean }
);

const definition = /^(?:async\s+)?(def|class)\s+(\p{ID_Continue}+)/u;
const assignment = /^(\p{ID_Continue}+(?:\s*,\s*\p{ID_Continue}+)*)\s*(:[^=]+)?(?:=(?!=)(.*))?$/su;

/** The names of one scope, those under `if` and `try` included. */
function listPythonNames(blocks: readonly PythonBlock[]): PythonName[] {
  return blocks.flatMap((block): PythonName[] => {
    const { head } = block;
    if (/^(if|elif|else|try|except|finally|with)\b/.test(head)) {
      return /__main__|TYPE_CHECKING/.test(head) ? [] : listPythonNames(block.body);
    }
    const [, keyword, name] = definition.exec(head) ?? [];
    if (name && keyword === "def") return [{ kind: "function", name, block }];
    if (name) return [{ kind: "class", name, block, bases: /^[^(:]+\((.*)\)\s*:/s.exec(head)?.[1] ?? "" }];
    const [, targets, annotation, value] = assignment.exec(head) ?? [];
    if (targets && (annotation || value)) {
      const names = targets.split(",").map((target) => target.trim());
      const own = names.length === 1 ? (value?.trim() ?? "None") : "";
      return names.map((name) => ({ kind: "value", name, block, value: own, annotated: annotation !== undefined }));
    }
    return importsOfBlock(block)
      .filter(({ module }) => module !== "__future__")
      .map(({ local, statement }) => ({ kind: "import", name: local === "*" ? statement : local, block, statement }));
  });
}
