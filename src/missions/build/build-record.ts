import { appendFileSync, existsSync, readdirSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { error, Refusal } from "../../formats/diagnostic.js";
import { hashOf } from "../../formats/hash-of.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { usageSchema } from "../../journal/events.js";
import { type ModelUsage, type RunState, sumUsage } from "../../journal/run-state.js";
import type { ModelRequest, Reply } from "../../models/model.js";
import { readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";

const folder = ".rstack/builds";

export const scaffolds = ["node", "python"] as const;
export type Scaffold = (typeof scaffolds)[number];

const spending = z.object({
  model: z.string(),
  usage: usageSchema,
  usd: z.number().optional(),
  milliseconds: z.number(),
});

const stateSchema = z.object({
  version: z.literal(1),
  request: z.string(),
  /** Set before its files are written, and cleared once they are committed. */
  scaffold: z.enum(scaffolds).optional(),
  feature: z.string().optional(),
  /** The mission's steps, in the order that they first opened. */
  steps: z.array(z.string()).default([]),
  /** The step in hand, with the deliverables that need no model again. */
  open: z.object({ step: z.string(), reopened: z.boolean(), written: z.array(z.string()) }).optional(),
  /** What came with the last reply for later steps. */
  ahead: z.array(z.string()).default([]),
  /** The text of a quick spec, until it is in its own file. */
  draft: z.string().optional(),
  /** Where the request is feedback: what the planner made of it. */
  revision: z.string().optional(),
  specId: z.string().optional(),
  /** The hash of what was approved. */
  approved: z.string().optional(),
  spent: z.array(spending).default([]),
});

type BuildState = z.infer<typeof stateSchema>;

/** How far one request has come. The feature's folder and the spec hold the work; this only finds them again. */
export class BuildRecord {
  private constructor(
    private readonly root: string,
    private readonly file: string,
    public state: BuildState,
  ) {}

  /** Requests that differ only in spacing are the same build. Feedback is also told apart by what it is `about`. */
  static fileOf(request: string, quick = false, about = ""): string {
    const key = hashOf(about + request.normalize().trim().replace(/\s+/g, " ")).slice(0, 16);
    return `${folder}/${key}${quick ? "-quick" : ""}.json`;
  }

  static open(
    root: string,
    request: string,
    { quick, again, about }: { quick?: boolean; again?: boolean; about?: string },
  ): BuildRecord {
    const file = BuildRecord.fileOf(request, quick, about);
    const text = again ? undefined : readTextIfPresent(root, file);
    const state = stateSchema.safeParse(text === undefined ? { version: 1, request } : parseJson(text, file).value);
    if (state.success) return new BuildRecord(root, file, state.data);
    const fix = "start over with --again";
    throw new Refusal(
      error("unreadable_build", "this build's record is damaged, or from a newer version", { file, fix }),
    );
  }

  /** Puts the request in a file beside the record, from which a command can read it, and gives that file's path. */
  keepRequest(): string {
    const file = path.join(this.root, this.file.replace(/json$/, "txt"));
    this.save();
    writeAtomically(file, this.state.request, 0o600);
    return file;
  }

  /** Keeps an answered request whole, in a file of lines beside the record, and counts what it cost. */
  note({ messages }: ModelRequest, { model, text, calls, flaw, usage, usd, milliseconds }: Reply): void {
    this.save({ spent: [...this.state.spent, { model, usage, usd, milliseconds }] });
    const line = { v: 1, at: new Date().toISOString(), model, messages, reply: text, calls, flaw, usage };
    appendFileSync(path.join(this.root, `${this.file}l`), `${JSON.stringify(line)}\n`, { mode: 0o600 });
  }

  save(change: Partial<BuildState> = {}): void {
    this.state = { ...this.state, ...change };
    writeAtomically(path.join(this.root, folder, ".gitignore"), "*\n");
    writeAtomically(path.join(this.root, this.file), `${JSON.stringify(this.state, null, 2)}\n`, 0o600);
  }
}

/** What drafting and revising a run's spec used, whichever command then ran it. A damaged record is for `build` to refuse. */
export function planningUsageOf(root: string, { kind, subject }: Pick<RunState, "kind" | "subject">): ModelUsage[] {
  if (kind !== "spec" || !existsSync(path.join(root, folder))) return [];
  const files = readdirSync(path.join(root, folder)).filter((name) => name.endsWith(".json"));
  const states = files.flatMap((name) => stateIfReadable(root, `${folder}/${name}`) ?? []);
  return sumUsage(states.flatMap(({ specId, spent }) => (specId === subject ? spent : [])));
}

function stateIfReadable(root: string, file: string): BuildState | undefined {
  try {
    return stateSchema.safeParse(parseJson(readTextIfPresent(root, file) ?? "", file).value).data;
  } catch (thrown) {
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  }
}
