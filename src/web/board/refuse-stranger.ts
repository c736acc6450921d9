import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { hashOf } from "../../formats/hash-of.js";
import { failure, type Reply } from "./reply.js";

/**
 * Any site open in the browser can send requests to loopback, and so can the machine's other users.
 * Host stops a name that was rebound to us, Origin another site's script, and the token all the rest.
 */
export function refuseStranger(request: IncomingMessage, given: string | null, token: string): Reply | undefined {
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
