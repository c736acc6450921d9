import * as z from "zod/mini";
import { error, Refusal } from "../../formats/diagnostic.js";
import { commitTree } from "../../workspace/commit-tree.js";
import { git } from "../../workspace/git.js";

/** Of orders and parcels. Readers keep opening each earlier version. */
const version = 1;
const file = "fleet.json";

/** A commit that holds a document and, so that it travels too, a tree that the document names. */
export async function storeDocument(root: string, document: object, parent: string, work?: string): Promise<string> {
  const input = JSON.stringify({ version, ...document });
  const blob = await git(root, ["hash-object", "-w", "--stdin"], { input });
  const entries = `100644 blob ${blob}\t${file}\n${work ? `040000 tree ${work}\twork\n` : ""}`;
  return commitTree(root, await git(root, ["mktree"], { input: entries }), parent, "The state of a fleet's run\n", {
    sign: false,
  });
}

export async function loadDocument<Value>(root: string, commit: string, schema: z.ZodMiniType<Value>): Promise<Value> {
  const text = await git(root, ["cat-file", "blob", `${commit}:${file}`]);
  try {
    const value: unknown = JSON.parse(text);
    z.object({ version: z.literal(version) }).parse(value);
    return schema.parse(value);
  } catch {
    const fix = "run the same version of specproof on the client and on every worker";
    throw new Refusal(error("unreadable_fleet_state", `cannot read ${file} in commit ${commit}`, { fix }));
  }
}
