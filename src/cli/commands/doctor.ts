import type { Command } from "commander";
import type { DoctorOptions } from "../../actions/doctor.js";
import { addAgentFlags } from "../agent-flags.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addModelFlags } from "../model-flags.js";
import { respond } from "../respond.js";

export function addDoctorCommand(program: Command): void {
  const command = defineCommand(
    program,
    "doctor",
    "show what a run would use, and what to fix",
    "doctor",
    "doctor --base-url http://gpu-box:8000/v1",
  );
  addModelFlags(addAgentFlags(command)).action(async (flags: SharedFlags & DoctorOptions) => {
    const [{ doctor }, { renderDoctor }] = await Promise.all([
      import("../../actions/doctor.js"),
      import("../render-doctor.js"),
    ]);
    await respond(flags, () => doctor(flags), renderDoctor);
  });
}
