import * as z from "zod";
import { plainLine, plainText } from "../formats/plain-text.js";
import { keepView } from "../workspace/page-views.js";
import type { TestResult } from "./runner.js";

/** A page as a browser test left it. `view` is a picture in base 64, and `errors` are the console's and the page's. */
export const pageSchema = z.object({
  url: z.string(),
  view: z.string().nullish(),
  snapshot: z.string().nullish(),
  errors: z.array(z.string()),
});

const mostErrors = 5;
const longestSnapshot = 1500;

export function readPage(
  page: z.infer<typeof pageSchema>,
  status: TestResult["status"],
): Pick<TestResult, "view" | "page"> {
  const view = page.view ? keepView(Buffer.from(page.view, "base64")) : undefined;
  return { view, page: status === "failed" ? describePage(page) : undefined };
}

function describePage({ url, snapshot, errors }: z.infer<typeof pageSchema>): string {
  // Browsers ask for an icon by themselves.
  const told = errors.filter((error) => !error.includes("/favicon.ico")).map((error) => `- ${plainLine(error, 300)}`);
  const tree = plainText(snapshot ?? "").trim();
  const shown = tree.length > longestSnapshot ? `${tree.slice(0, longestSnapshot)}…` : tree || "(nothing)";
  return [
    ...(told.length > 0 ? ["The browser's console:", ...told.slice(0, mostErrors)] : []),
    ...(typeof snapshot === "string" ? [`The page at ${plainLine(url, 200)} shows:`, shown] : []),
  ].join("\n");
}
