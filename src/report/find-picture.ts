import { hashOf } from "../formats/hash-of.js";
import { type Picture, pictureOf } from "../formats/picture.js";
import { BlobStore } from "../journal/blob-store.js";
import { findView } from "../workspace/page-views.js";
import { readBytes } from "../workspace/read-text.js";

export type PictureFinder = (id: string) => Picture | undefined;

/** Looks among a run's blobs or, for a change that only `verify` has seen, in the cache. It gives nothing but pictures. */
export function pictureFinder(root: string, runId?: string): PictureFinder {
  return (id) => {
    if (!/^[0-9a-f]{64}$/.test(id)) return undefined;
    const bytes = runId === undefined ? findView(id) : readBytes(new BlobStore(root, runId).folder, id);
    return bytes && hashOf(bytes) === id ? pictureOf(bytes) : undefined;
  };
}
