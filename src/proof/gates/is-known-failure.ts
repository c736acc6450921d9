import type { TestResult } from "./gate.js";

/** `knownFailures` may give a test's own name, its full name, or pytest's `file::Class::name`. */
export function isKnownFailure(
  { name, fullName, suite, file }: Pick<TestResult, "name" | "fullName" | "suite" | "file">,
  knownFailures: readonly string[],
): boolean {
  return [name, fullName, [file, ...suite, name].join("::")].some((spelling) => knownFailures.includes(spelling));
}
