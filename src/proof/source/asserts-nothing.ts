import { findTest } from "./find-test.js";

const string = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/.source;
const pythonProse = new RegExp(`"""[^]*?(?:"""|$)|${string}|#.*`, "g");
const otherProse = new RegExp(`${string}|//.*|/\\*[^]*?(?:\\*/|$)`, "g");
const tautology = /\bassert (?:True|1)[ \t]*(?=,|$)|\b(?:assert(?:\.ok|True)?|expect)\((?:true|True|1)\)/gm;
const assertion = [
  /\b_?(?:assert|[a-z]*Assert)|\b(?:raise|raises|throw|should)\b/,
  /\b_?(?:expect|check|verify|should)(?![a-z])\w{0,80}[(.<]/,
  /\b(?:ok|fail|\w{0,20}[eE]quals?)\(|\bt\.(?!diagnostic|log|mock)/,
];

/** Whether a test's own text holds no assertion. Words in its comments and strings, and `assert True`, are none. */
export function assertsNothing({ name, file = "" }: { name: string; file?: string }, source = ""): boolean {
  const written = findTest(source, name);
  if (written === undefined) return false;
  const prose = file.endsWith(".py") ? pythonProse : otherProse;
  const code = written.text.replace(name, "").replace(prose, "").replace(tautology, "");
  return !assertion.some((pattern) => pattern.test(code));
}
