import type { Tool } from "../define-tool.js";
import { answerTool } from "./answer.js";
import { applyTool } from "./apply.js";
import { checkTool } from "./check.js";
import { newTool } from "./new.js";
import { nextTool } from "./next.js";
import { runTool } from "./run.js";
import { specTool } from "./spec.js";
import { statusTool } from "./status.js";
import { verifyTool } from "./verify.js";

/** In the order of use. An agent pays for every definition in every request, so they are few and short. */
export const tools: Tool[] = [
  newTool,
  nextTool,
  specTool,
  answerTool,
  checkTool,
  runTool,
  statusTool,
  verifyTool,
  applyTool,
];
