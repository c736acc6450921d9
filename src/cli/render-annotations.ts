import { plainText } from "../formats/plain-text.js";
import type { Check } from "../formats/verdict.js";

export interface Annotation {
  severity: "error" | "warning";
  title: string;
  message: string;
  /** From the repository's top, which is `prefix` above the project. */
  file?: string;
  line?: number;
}

/** One for each finding of each check that objects. */
export function annotationsOf({ checks }: { checks: readonly Check[] }, prefix: string): Annotation[] {
  return checks.flatMap(({ name, status, evidence, findings }) => {
    if (status === "PASS") return [];
    return (findings ?? [{ status, message: evidence }]).map(({ status, message, file, line }) => {
      return {
        severity: status === "FAIL" ? "error" : "warning",
        title: name,
        message,
        file: file && prefix + file,
        line,
      };
    });
  });
}

/** A GitHub Actions workflow command, on one line whatever its text holds. */
export function renderAnnotation({ severity, message, file, line, title }: Annotation): string {
  const properties = Object.entries({ file, line, title }).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${plainText(String(value)).replace(/[%\n:,]/g, encodeURIComponent)}`,
  );
  return `::${severity} ${properties.join(",")}::${plainText(message).replace(/[%\n]/g, encodeURIComponent)}\n`;
}
