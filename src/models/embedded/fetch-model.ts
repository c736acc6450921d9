import { createHash } from "node:crypto";
import {
  appendFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { fetch, type Response } from "undici";
import * as z from "zod";
import type { Hub } from "../../config/settings.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import { cacheFolder } from "../../workspace/cache-folder.js";
import { createDispatcher } from "../create-dispatcher.js";
import type { ModelOptions } from "../model.js";
import { reasonOf } from "../servers/failure.js";

const silenceMs = 60_000;
const listing = z.array(
  z.object({ path: z.string(), size: z.number().default(0), lfs: z.object({ oid: z.hex() }).optional() }),
);

/** The path of a hub model in the cache, downloaded first if need be. Once it is there, the hub is not asked again. */
export async function fetchModel(name: string, hub: Hub, { onDownload, signal }: ModelOptions): Promise<string> {
  const { repository, quant } = readHubName(name);
  const folder = cacheFolder("models", repository);
  const [cached] = filesOfQuant(readdirSync(folder), quant);
  if (cached !== undefined) return path.join(folder, cached);

  const refusal = (reason: string, fix: string): Refusal =>
    new Refusal(error("download_failed", `cannot download ${name}: ${reason}`, { fix }));
  const dispatcher = createDispatcher(hub.endpoint, silenceMs);
  const authorization: Record<string, string> = hub.token ? { authorization: `Bearer ${hub.token.reveal()}` } : {};
  // fetch drops the token when the hub redirects to another origin, as it does for every large file.
  const get = async (address: string, headers: Record<string, string> = {}): ReturnType<Get> => {
    const response = await fetch(`${hub.endpoint}/${address}`, {
      dispatcher,
      signal,
      headers: { ...headers, ...authorization },
    });
    if (response.ok) return response;
    const reason = `${hub.endpoint} answered ${response.status}: ${plainLine(await response.text(), 200)}`;
    throw refusal(reason, "check the name, set HF_TOKEN if the model is gated, or give a .gguf file with --model");
  };

  try {
    const tree = listing.safeParse(await (await get(`api/models/${repository}/tree/main?recursive=true`)).json());
    const files = (tree.data ?? []).filter((file) => isWeights(file.path));
    const paths = files.map((file) => file.path);
    const wanted = filesOfQuant(paths, quant);
    const [first] = wanted;
    if (first === undefined) {
      const fix = paths.length > 0 ? `it has ${plainLine(paths.join(", "), 500)}` : "name a repository of GGUF files";
      throw refusal(`${repository} has no ${quant} file`, fix);
    }
    for (const { path: file, size, lfs } of files.filter((each) => wanted.includes(each.path))) {
      const address = `${repository}/resolve/main/${file.split("/").map(encodeURIComponent).join("/")}`;
      const target = path.join(folder, path.basename(file));
      await downloadFile((headers) => get(address, headers), { target, size, sha256: lfs?.oid }, onDownload);
    }
    return path.join(folder, path.basename(first));
  } catch (thrown) {
    if (thrown instanceof Refusal) throw thrown;
    throw refusal(reasonOf(thrown), "run again to go on from where it stopped, or give a .gguf file with --model");
  } finally {
    await dispatcher.destroy();
  }
}

type Get = (headers: Record<string, string>) => Promise<Response>;

interface Wanted {
  target: string;
  size: number;
  sha256?: string;
}

/** `target` appears only once it is whole and checked. Until then the bytes wait beside it, for a later run to add to. */
async function downloadFile(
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

interface HubName {
  repository: string;
  quant: string;
}

const shape = /^hf:(\w[\w.-]*\/\w[\w.-]*)(?::(\w[\w.-]*))?$/;
const shard = /-(\d{5})-of-(\d{5})\.gguf$/;

function readHubName(name: string): HubName {
  const [, repository, quant = "Q4_K_M"] = shape.exec(name) ?? [];
  if (repository !== undefined) return { repository, quant: quant.toUpperCase() };
  throw new Refusal(error("invalid_model", `${name} is not a hub name`, { fix: "write it as hf:org/repo:Q4_K_M" }));
}

/** The model files among a repository's files; a vision projector is none. */
function isWeights(file: string): boolean {
  return /\.gguf$/i.test(file) && !/mmproj/i.test(file);
}

/** The one file of a quantisation, or all of its shards in order. Empty when the files hold no whole set. */
export function filesOfQuant(files: string[], quant: string): string[] {
  const ending = (file: string): string => file.replace(shard, ".gguf").slice(0, -".gguf".length).toUpperCase();
  const matches = files.filter(
    (file) => isWeights(file) && [..."-._/"].some((mark) => `/${ending(file)}`.endsWith(mark + quant)),
  );
  const [whole] = matches.filter((file) => !shard.test(file)).sort((a, b) => a.length - b.length);
  if (whole !== undefined) return [whole];
  const [first = ""] = matches.sort();
  const shards = matches.filter((file) => ending(file) === ending(first));
  return shards.length === Number(shard.exec(first)?.[2]) ? shards : [];
}
