import type { DoctorOutcome } from "../actions/doctor.js";
import type { InitOutcome } from "../actions/init.js";
import { dollars } from "../formats/figures.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { paint, renderTable } from "./terminal.js";

const places = { flags: "a flag", environment: "a variable", project: "specproof.yaml", user: "your config.yaml" };

export function renderDoctor(found: DoctorOutcome): string {
  const { node, git, project, sandbox, gates, servers, embedded, settings, diagnostics } = found;
  const runtime = embedded.installed ? "installed" : "not installed";
  return [
    section("System", [
      ["Node", node],
      ["git", git ?? "not installed"],
      ["project", project],
      ["sandbox", sandbox],
    ]),
    section(
      "Gates",
      gates.map((gate) => [gate.name, gate.command, gate.runner ?? "", describeEnding(gate)]),
    ),
    section("Models", [
      ...servers.map((server) => [server.address, server.roles.join(", ") || "unused", describeServer(server)]),
      ["embedded runtime", embedded.roles.join(", ") || "unused", runtime],
    ]),
    ...(found.conversation ? [describeTrial(found.conversation)] : []),
    section(
      "Settings",
      settings.map(({ name, value, from }) => [name, value, `from ${places[from]}`]),
    ),
    diagnostics.length === 0 ? paint("green", "Nothing to fix.") : `${diagnostics.length} to look at, shown above.`,
  ].join("\n\n");
}

function describeTrial(trial: NonNullable<DoctorOutcome["conversation"]>): string {
  const { model, answers, callsTools, readsResults, promptTokens, completionTokens, usd, milliseconds } = trial;
  const verdict = (works: boolean | undefined): string => (works === undefined ? "not tried" : works ? "yes" : "no");
  const cost = usd === undefined ? "" : `, ${dollars(usd)}`;
  return section(`A conversation with ${plainLine(model, 100)}`, [
    ["answers", verdict(answers)],
    ["calls a tool", verdict(callsTools)],
    ["reads its result", verdict(readsResults)],
    ["took", `${promptTokens} tokens in, ${completionTokens} out, ${(milliseconds / 1000).toFixed(1)} s${cost}`],
  ]);
}

function describeEnding({ passed, tests }: DoctorOutcome["gates"][number]): string {
  if (tests) return `${tests.passed} passed${tests.failed > 0 ? `, ${tests.failed} failed` : ""}`;
  return passed === undefined ? "" : passed ? "passed" : "failed";
}

function section(title: string, rows: string[][]): string {
  const safe = rows.map((row) => row.map((cell) => plainLine(cell, 200)));
  return `${paint("bold", title)}\n${safe.length > 0 ? renderTable(safe) : "  none"}`;
}

function describeServer(server: DoctorOutcome["servers"][number]): string {
  const { reachable, make, model, loaded, contextTokens, slots, sharedWindow } = server;
  if (model === undefined) return reachable ? "no model to use" : "not reached";
  return [
    make ? `${model} on ${make}` : model,
    ...(loaded === false ? ["not loaded"] : []),
    contextTokens === undefined ? "window unknown" : `${sharedWindow ? "shared window" : "window"} of ${contextTokens}`,
    slots === 1 ? "1 slot" : `${slots} slots`,
  ].join(", ");
}

export function renderInit({ file, changed, gates, recorded, proposal, ok }: InitOutcome): string {
  if (!ok) return plainText(proposal ?? "");
  const unasked = recorded === undefined && gates.some(({ name }) => name === "test");
  return [
    proposal
      ? plainText(proposal)
      : renderTable(gates.map(({ name, command, runner }) => [name, plainLine(command), runner ? `(${runner})` : ""])),
    ...(recorded ?? []).map((test) => `  known failure: ${plainLine(test)}`),
    recorded?.length === 0 && "No test fails that is not already known.",
    changed ? `Wrote ${file}. Commit it: the rules are read from the base.` : `${file} already has all this.`,
    unasked && "If some tests already fail: specproof init --record-failures",
  ]
    .filter(Boolean)
    .join("\n");
}
