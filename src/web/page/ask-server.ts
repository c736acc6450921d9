import { type Diagnostic, error } from "../../formats/diagnostic.js";
import type { Failure } from "../board/reply.js";

export type Query = Record<string, string>;
export type Said = { text: string; problems?: undefined } | { text?: undefined; problems: Diagnostic[] };

const token = new URLSearchParams(location.search).get("token") ?? "";

/** One request to the server that served this page. With a body, it is a POST. */
export async function askServer(route: string, query: Query, body?: object): Promise<Said> {
  try {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`/api/${route}?${new URLSearchParams({ ...query, token })}`, post);
    if (response.ok) return { text: await response.text() };
    const { diagnostics }: Failure = await response.json();
    return { problems: diagnostics };
  } catch {
    const fix = "start specproof ui again, and open the address that it prints";
    return { problems: [error("no_server", "specproof ui does not answer, so this page is out of date", { fix })] };
  }
}
