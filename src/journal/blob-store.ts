import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { runFolder } from "./read-journal.js";

/** A run's prompts, replies, outputs and backups, each stored once under its hash. */
export class BlobStore {
  private readonly noted = new Set<string>();
  private readonly durable = new Set<string>();
  readonly folder: string;

  constructor(root: string, runId: string) {
    this.folder = path.join(root, runFolder(runId), "blobs");
  }

  /** For what resuming or rolling back depends on. */
  keep(content: string | Uint8Array): string {
    const id = hashOf(content);
    if (!this.durable.has(id)) writeAtomically(path.join(this.folder, id), content, 0o600);
    this.durable.add(id);
    return id;
  }

  /** For what is only looked at. It survives a kill, but does not wait for the disk. */
  note(content: string): string {
    const id = hashOf(content);
    if (this.noted.has(id) || this.durable.has(id)) return id;
    try {
      writeFileSync(path.join(this.folder, id), content, { mode: 0o600, flag: "wx" });
    } catch {
      // An earlier process left it, perhaps in part.
      this.keep(content);
    }
    this.noted.add(id);
    return id;
  }

  bytes(id: string): Buffer {
    const bytes = readFileSync(path.join(this.folder, id));
    if (hashOf(bytes) === id) return bytes;
    const fix = "start over with --again";
    throw new Refusal(error("damaged_journal", `${path.join(this.folder, id)} is not what was stored`, { fix }));
  }

  text(id: string): string {
    return this.bytes(id).toString();
  }
}
