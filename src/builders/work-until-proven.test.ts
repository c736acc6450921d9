import { expect, test } from "vitest";
import { jpeg } from "../../test/kit/pictures.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { keepView } from "../workspace/page-views.js";
import { recordJudgement } from "./work-until-proven.js";

test("a journal outside the project, as a worker's is, keeps the pages that were seen", () => {
  const kept = [];
  const journal = { root: new ScratchProject({}).root, blobs: { keep: (bytes) => kept.push(bytes) }, append() {} };
  recordJudgement(journal, "a", { criteria: [{ trials: [{ views: { after: keepView(jpeg(4, 3)) } }] }] });
  expect(kept).toEqual([jpeg(4, 3)]);
});
