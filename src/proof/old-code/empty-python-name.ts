import { type Emptiness, otherNumber } from "./emptiness.js";
import { listPythonNames, type PythonName } from "./list-python-names.js";

/** A name's own value is truthy, since it exists. Whatever is got from it is falsy, since it is empty. */
export const inertPython = `class _Inert:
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
/** These turn a class body into behaviour, or refuse an empty one. */
const generatingBase = /\b(NamedTuple|TypedDict|BaseModel|BaseSettings|\w*Enum|\w*Flag|Protocol)\b/;
const bindingDecorator = /^@(staticmethod|classmethod|property|\w+\.(setter|deleter))$/;

/** Lines that declare a name with none of its behaviour or content. `owner` is the class that it is a member of. */
export function emptyPythonName(entry: PythonName, emptiness: Emptiness, owner?: { inherits: boolean }): string[] {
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
      const generated = generatingBase.test(entry.bases);
      const bases = generated ? "" : entry.bases;
      const members = listPythonNames(block.body).flatMap((member) =>
        emptyPythonName(member, emptiness, { inherits: bases !== "" }),
      );
      const first = generated || block.decorators.length > 0 ? "def __init__(*args, **kwargs): pass" : "pass";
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
