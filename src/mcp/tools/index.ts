import type { McpTool } from "../define-tool.js";
import { answerTool, newTool, nextTool, specTool } from "./missions.js";
import { reviseTool } from "./revise.js";
import { applyTool, runTool } from "./run.js";
import { statusTool } from "./status.js";
import { checkTool, driftTool, verifyTool } from "./verify.js";

/** In the order of use. An agent pays for every definition in every request, so they are few and short. */
export const tools: McpTool[] = [
  newTool,
  nextTool,
  specTool,
  answerTool,
  checkTool,
  runTool,
  reviseTool,
  statusTool,
  verifyTool,
  applyTool,
  driftTool,
];
