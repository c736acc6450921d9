import type { ProjectFiles } from "../workspace/project-files.js";
import type { Emptiness } from "./emptiness.js";
import type { Grammar } from "./grammar.js";
import type { Parser } from "./syntax.js";
import type { Dialect } from "./test-writing.js";
/** All that specproof knows of one programming language. What it leaves out, proof does without. */
export interface Language {
  /** As a fence is usually tagged. */
  name: string;
  /** Its extensions, and the other tags that models give its fences. */
  tags: string[];
  lineComment: "//" | "#";
  /** The names, without folders, of files that are tests wherever they lie. */
  testFiles: RegExp;
  /** The names of manifests and settings without which tests do not run. */
  manifests: RegExp;
  /** For each kind of manifest or lockfile, a pattern whose two groups are a package's name and its version. */
  pins: [file: RegExp, pin: RegExp][];
  checkSyntax: Parser;
  /** The project's formatter for these changed files, if it has one. */
  formatter?(project: ProjectFiles, changed: string[]): Promise<Formatting | undefined>;
  tests: TestConventions;
  imports?: Imports;
  /** For deep proof. */
  grammar?: Grammar;
  /** @internal Calls a module's functions, to try their examples. The asset is in assets/runners. */
  caller?: { program: string; asset: string };
  /** Without it, a new test that names new code cannot be run on the old. */
  oldCode?: OldCode;
  /** For the planner. */
  dialect?: Dialect;
}

export interface Formatting {
  command: string;
  files: string[];
  /** The command takes no paths. */
  whole?: boolean;
}

interface TestConventions {
  /** The tests and suites that the statement at an offset declares. By default, a function's name is read off its line. */
  titlesAt?(file: string, source: string): (offset: number) => string[][];
  /** The tests that live in a source file. */
  inline?(text: string): string[];
  /** Its usual runner finds those unasked, and they are ordinary there. */
  inlineIsUsual?: boolean;
  /** A parametrized test's rows are told by brackets after its name. */
  rowsInBrackets?: boolean;
  /** Whether an added test file can change what old tests do. `sources` are the changed files that are no tests. */
  reachesOthers?(file: string, text: string, sources: string[]): boolean;
  /** The hooks in a file that can turn a failure into a pass, or keep a test from running. */
  steeringHooks?(file: string, text: string): string[];
}

export interface Imports {
  /** A file's top-level imports; undefined if it does not parse. */
  list(file: string, text: string): Import[] | undefined;
  /** Its other statements. A `shape` has no layout, and in it the `renamed` names all read alike. */
  statements(file: string, text: string, renamed: ReadonlySet<string>): { text: string; shape: string }[];
  /** The imports in any text. No parser would do: a plan quotes them amid prose. */
  find(text: string): NamedImport[];
  /** The files that `from` may mean by `module`, the likeliest first. */
  places(from: string, module: string): string[];
  /** The file that the module's own spelling points at, where it points at one. */
  pathOf(from: string, module: string): string | undefined;
  /** Whether the module is the project's, which has these `sources`. */
  isOwn(module: string, sources: readonly string[]): boolean;
  /** Whether a runner's error that names `module` is about this file. */
  names(module: string, file: string): boolean;
  /** The base names of the files that these lines import. */
  stemsIn(lines: readonly string[]): string[];
  /** `lodash` for `lodash/fp`, and `os` for `os.path`. */
  packageOf(module: string): string;
  isBuiltIn(name: string): boolean;
  isDeclared(name: string, manifest: string): boolean;
  /** Set where the project's modules are named like packages: the module that `name` would be inside `module`. */
  submodule?(module: string, name: string): string;
}

export interface OldCode {
  /** The old text with every name that the new text adds, declared but empty. Undefined leaves the file alone. */
  declare(file: string, before: string, after: string, emptiness: Emptiness): string | undefined | Promise<string>;
  /** Of each declaration, by its name. */
  fingerprints(file: string, text: string): Map<string, string> | Promise<Map<string, string>>;
  /** Tests do not start unless all names fit. So the old code is first tried as it is, and only then with new names. */
  compiles?: boolean;
}

/** One name that a file takes from a module. */
export interface Import {
  module: string;
  /** The name that it is bound to: `*` for Python's star, and empty when a module is only run. */
  local: string;
  /** A statement that imports this name alone. */
  statement: string;
}

export interface NamedImport {
  module: string;
  /** As the module exports them. */
  names: string[];
}
