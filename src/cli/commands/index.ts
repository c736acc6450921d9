import type { Command } from "commander";
import { addHookCommand, addMcpCommand } from "./agents.js";
import { addBuildCommand } from "./build.js";
import { addAnswerCommand, addNewCommand, addNextCommand, addSpecCommand } from "./missions.js";
import { addReviseCommand } from "./revise.js";
import { addRunCommand, addWorkerCommand } from "./run.js";
import {
  addApplyCommand,
  addCleanCommand,
  addReportCommand,
  addStatusCommand,
  addUiCommand,
  addUndoCommand,
} from "./runs.js";
import { addDoctorCommand, addInitCommand, addInstallCommand, addSchemaCommand } from "./set-up.js";
import { addCheckCommand, addDriftCommand, addVerifyCommand } from "./verify.js";

/** A command imports its action only when it runs, which keeps every start quick. */
export const commands: ((program: Command) => void)[] = [
  addBuildCommand,
  addRunCommand,
  addReviseCommand,
  addVerifyCommand,
  addDriftCommand,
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
