import type { Command } from "commander";
import { addAnswerCommand } from "./answer.js";
import { addApplyCommand } from "./apply.js";
import { addBuildCommand } from "./build.js";
import { addCheckCommand } from "./check.js";
import { addCleanCommand } from "./clean.js";
import { addDoctorCommand } from "./doctor.js";
import { addHookCommand } from "./hook.js";
import { addInitCommand } from "./init.js";
import { addInstallCommand } from "./install.js";
import { addMcpCommand } from "./mcp.js";
import { addNewCommand } from "./new.js";
import { addNextCommand } from "./next.js";
import { addReportCommand } from "./report.js";
import { addRunCommand } from "./run.js";
import { addSchemaCommand } from "./schema.js";
import { addSpecCommand } from "./spec.js";
import { addStatusCommand } from "./status.js";
import { addUiCommand } from "./ui.js";
import { addUndoCommand } from "./undo.js";
import { addVerifyCommand } from "./verify.js";
import { addWorkerCommand } from "./worker.js";

/** A command imports its action only when it runs, which keeps every start quick. */
export const commands: ((program: Command) => void)[] = [
  addBuildCommand,
  addRunCommand,
  addVerifyCommand,
  addStatusCommand,
  addReportCommand,
  addUiCommand,
  addNewCommand,
  addNextCommand,
  addSpecCommand,
  addAnswerCommand,
  addApplyCommand,
  addUndoCommand,
  addCheckCommand,
  addInitCommand,
  addInstallCommand,
  addHookCommand,
  addDoctorCommand,
  addSchemaCommand,
  addCleanCommand,
  addMcpCommand,
  addWorkerCommand,
];
