import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { error, messageOf, Refusal } from "../../formats/diagnostic.js";
import { hashOf } from "../../formats/hash-of.js";
import { findProject } from "../../workspace/find-project.js";
import { type BoardFlags, postRevision } from "./post-revision.js";
import { type BoardFailure, type BoardReply, failure, json } from "./reply.js";
import { routes } from "./routes.js";

interface BoardOptions extends BoardFlags {
  /** The default is any free one. */
  port?: number;
  /** Stops the server. */
  signal: AbortSignal;
}

const headers = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // The browser itself then refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cache-control": "no-store",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** Serves the board on loopback, and resolves to its address, which holds a fresh token. */
export async function serveBoard({ port = 0, signal, ...options }: BoardOptions): Promise<string> {
  const root = findProject(options);
  const token = randomBytes(24).toString("hex");
  const server = createServer(async (request, response) => {
    const { status, type, body } = await replyTo(request, root, token, { ...options, signal }).catch(replyToThrown);
    response
      .writeHead(status, { ...headers, "content-type": typeof body === "string" ? `${type}; charset=utf-8` : type })
      .end(body);
  });
  await once(server.listen({ host: "127.0.0.1", port, signal }), "listening").catch((thrown: unknown) => {
    const fix = "leave out --port, and a free one is taken";
    throw new Refusal(error("port_unavailable", `cannot use port ${port}: ${messageOf(thrown)}`, { fix }));
  });
  signal.addEventListener("abort", () => server.closeAllConnections());
  const address = server.address();
  return `http://127.0.0.1:${typeof address === "object" ? address?.port : port}/?token=${token}`;
}

async function replyTo(request: IncomingMessage, root: string, token: string, flags: BoardFlags): Promise<BoardReply> {
  const [, pathname, search] = /^([^?]*)(.*)$/s.exec(request.url ?? "") ?? [];
  const query = new URLSearchParams(search);
  const refusal = refuseStranger(request, query.get("token"), token);
  // A person at an old address gets words, where a program gets JSON.
  if (refusal) return pathname === "/" && request.headers.accept?.includes("text/html") ? inWords(refusal) : refusal;
  if (request.method === "POST" && pathname === "/api/revise") return postRevision(root, request, flags);
  const route = routes.get(`${request.method} ${pathname}`);
  return route ? route({ root, token, query, request }) : failure(404, "not_found", "there is no such page");
}

function inWords({ status, body }: BoardReply): BoardReply {
  const { diagnostics }: BoardFailure = JSON.parse(body.toString());
  return {
    status,
    type: "text/plain",
    body: diagnostics.map(({ message, fix }) => `specproof ui: ${message}.\nFix: ${fix}.`).join("\n"),
  };
}

function replyToThrown(thrown: unknown): BoardReply {
  if (!(thrown instanceof Refusal)) return failure(500, "internal_error", messageOf(thrown));
  const missing = thrown.diagnostics.some(({ code }) => code.endsWith("not_found"));
  return json({ diagnostics: thrown.diagnostics } satisfies BoardFailure, missing ? 404 : 400);
}

/**
 * Any site open in the browser can send requests to loopback, and so can the machine's other users.
 * Host stops a name that was rebound to us, Origin another site's script, and the token all the rest.
 */
function refuseStranger(request: IncomingMessage, given: string | null, token: string): BoardReply | undefined {
  const { host = "", origin } = request.headers;
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${request.socket.localPort}`).host);
  const fix = "open the whole address that specproof ui printed; it changes with each start";
  if (!hosts.includes(host)) return failure(403, "wrong_host", "this server answers only under its own name", fix);
  if (origin !== undefined && origin !== `http://${host}`) {
    return failure(403, "wrong_origin", "this server answers only its own page", fix);
  }
  // Hashes have one length, so the comparison tells nothing of the token's.
  if (timingSafeEqual(Buffer.from(hashOf(given ?? "")), Buffer.from(hashOf(token)))) return undefined;
  return failure(403, "wrong_token", "the token is missing or out of date", fix);
}
