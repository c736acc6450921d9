import { expect, test } from "vitest";
import { isElision } from "./find-elision.js";

test.each([
  "// ...",
  "  # … existing code …",
  "// Rest of the code remains the same",
  "// ... (other methods as before)",
  "/* previous imports here */",
  "{/* ... rest of the component */}",
  "<!-- remaining sections omitted -->",
  "-- rest of the script",
  "; other settings unchanged",
  "function b() { /* ... */ }",
  "function b() { /* unchanged */ }",
  "pass  # same as before",
  "// tax() stays the same",
  "// Keep the existing functions",
  "// (tests omitted for brevity)",
  "// Your code here",
  "... rest of the file ...",
  "[rest of file unchanged]",
])("%s stands in for code", (line) => expect(isElision(line)).toBe(true));

test.each([
  "...",
  "...rest,",
  "const { a, ...rest } = b;",
  "[first, ...rest]",
  "// The rest of the arguments go to git",
  "// Call the REST API",
  "// Existing files are left unchanged when the write fails",
  "// Loading...",
  "// 1, 2, 3, ...",
  "return text; // unchanged",
  'const hint = "use // ... rest of the code";',
  "The rest of the file is unchanged.",
  "// ----------",
  "# Other settings",
  "//",
  "/**",
  "}",
])("%s does not", (line) => expect(isElision(line)).toBe(false));
