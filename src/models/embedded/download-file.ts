import { createHash } from "node:crypto";
import { appendFileSync, createReadStream, createWriteStream, existsSync, renameSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { Response } from "undici";
import type { ModelOptions } from "../model.js";

export type Get = (headers: Record<string, string>) => Promise<Response>;

interface Wanted {
  target: string;
  size: number;
  sha256?: string;
}

/** `target` appears only once it is whole and checked. Until then the bytes wait beside it, for a later run to add to. */
export async function downloadFile(
  get: Get,
  { target, size, sha256 }: Wanted,
  onDownload: ModelOptions["onDownload"],
): Promise<void> {
  if (existsSync(target)) return;
  const name = path.basename(target);
  const partial = `${target}.${sha256?.slice(0, 12) ?? size}.partial`;
  appendFileSync(partial, "");
  let received = statSync(partial).size;

  if (received < size) {
    const response = await get(received > 0 ? { range: `bytes=${received}-` } : {});
    if (response.status !== 206) received = 0;
    // Written by position, so that two processes that fetch the same file write the same bytes to the same places.
    const file = createWriteStream(partial, { flags: "r+", start: received });
    const counted = async function* (): AsyncIterable<Uint8Array> {
      for await (const chunk of response.body ?? []) {
        received += chunk.length;
        if (received > size) throw new Error(`${name} is larger than the ${size} bytes that were listed`);
        onDownload?.({ name, received, total: size });
        yield chunk;
      }
    };
    await pipeline(counted, file);
    if (received < size) throw new Error(`${name} ended after ${received} of ${size} bytes`);
  }

  if (existsSync(target)) return;
  if (sha256 !== undefined && (await hashOfFile(partial)) !== sha256) {
    rmSync(partial, { force: true });
    throw new Error(`${name} does not match its checksum, and was discarded`);
  }
  if (!existsSync(target)) renameSync(partial, target);
}

async function hashOfFile(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}
