import stringWidth from "string-width";
import { count, dollars, duration, grouped, speed } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { isDone } from "../formats/verdict.js";
import { plannerStep } from "../journal/events.js";
import { type RunState, type StepState, type TaskState, takesTurns } from "../journal/run-state.js";
import type { Download } from "../models/model.js";
import { clipLine, type Size } from "./live-area.js";
import { type LiveProgress, noTask, stepKey } from "./progress.js";
import { paint, type Style } from "./terminal.js";

/** In the order in which rows get the room that there is. */
const states = ["busy", "failed", "waiting", "passed over", "done"] as const;
type State = (typeof states)[number];

interface Row {
  state: State;
  indent: number;
  label: string;
  notes: (string | false | undefined)[];
}

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const marks: Record<State, [Style, string?]> = {
  busy: ["cyan"],
  failed: ["red", "✗"],
  waiting: ["dim", "·"],
  "passed over": ["yellow", "-"],
  done: ["green", "✓"],
};
/** Servers count tokens only once a reply is whole. */
const bytesPerToken = 4;

/** One frame. Only the rows that fit are laid out, and each is cut to the width. */
export function renderLive(progress: LiveProgress, { columns, rows: height }: Size, now = Date.now()): string[] {
  const { run, download, proofs } = progress;
  const line = (row: Row): string => renderRow(row, columns, now);
  const below = [
    ...(proofs.has(noTask) || !(run || download) ? [line(proofRow(progress, noTask, 0, now))] : []),
    ...(download ? [clipLine(downloadBar(download), columns)] : []),
  ];
  if (!run) return below.slice(-height);

  const rows = [...run.tasks.values()].flatMap((task) => taskRows(progress, run, task, now));
  const shown = mostTelling(rows, height - below.length - 1);
  const totals = [
    ...totalsOf(run, now),
    rows.length > shown.length && `${grouped(rows.length - shown.length)} not shown`,
  ];
  const footer = paint("dim", clipLine(totals.filter(Boolean).join(" · "), columns), process.stderr);
  return [...shown.map(line), ...below, footer].slice(-height);
}

function taskRows(progress: LiveProgress, run: RunState, task: TaskState, now: number): Row[] {
  const steps = (indent: number): Row[] =>
    [...task.steps.values()].map((step) => stepRow(progress, task, step, indent, now));
  if (run.kind === "plan") return steps(0);

  const { end, title: label } = task;
  const head = (state: State, ...notes: Row["notes"]): Row => ({ state, indent: 0, label, notes });
  if (end && isDone(end.verdict)) return [head("done", end.commit && `landed as ${end.commit.slice(0, 7)}`)];
  if (!progress.started.has(task.id)) return [head("waiting")];
  if (end) return [end.verdict === "FAIL" ? head("failed", "failed") : head("passed over", "blocked")];
  const proof = progress.proofs.has(task.id) ? [proofRow(progress, task.id, 2, now)] : [];
  return [head("busy"), ...steps(2), ...proof];
}

function stepRow({ requests }: LiveProgress, task: TaskState, step: StepState, indent: number, now: number): Row {
  const { id, file, description, status, attempts, repair } = step;
  const unit = takesTurns(step) ? "turn" : "attempt";
  const label = id === plannerStep ? description : `${id} ${file ?? description}`;
  const row = (state: State, ...notes: Row["notes"]): Row => ({ state, indent, label, notes });
  const request = requests.get(stepKey(task.id, id));
  if (request) {
    const { since, firstTextAt, bytes } = request;
    const rate = firstTextAt !== undefined && speed(bytes / bytesPerToken, now - firstTextAt);
    const pace = firstTextAt === undefined ? "waiting" : rate && `~${rate}`;
    return row("busy", repair && "repair", `${unit} ${attempts + 1}`, pace, duration(now - since));
  }
  if (status === "pending") return step.said.length > 0 ? row("busy", count(attempts, unit)) : row("waiting");
  if (status === "skipped" || status === "not_run") return row("passed over", status.replace("_", " "));
  return row(status === "failed" ? "failed" : "done", attempts > 1 && count(attempts, unit));
}

function proofRow(progress: LiveProgress, task: string, indent: number, now: number): Row {
  const { since, stage, gate } = progress.proofs.get(task) ?? { since: progress.since };
  const label = stage ?? (gate ? "Running the gates" : "Working");
  return { state: "busy", indent, label, notes: [gate && plainLine(gate, 30), duration(now - since)] };
}

function totalsOf({ kind, tasks, spent, updatedAt }: RunState, now: number): (string | false)[] {
  const parts =
    kind === "spec"
      ? [...tasks.values()].map(({ end }) => isDone(end?.verdict))
      : [...tasks.values()].flatMap(({ steps }) => [...steps.values()].map(({ status }) => status === "completed"));
  return [
    `${grouped(parts.filter(Boolean).length)} of ${count(parts.length, kind === "spec" ? "sprint" : "step")}`,
    count(spent.tokens, "token"),
    spent.usd > 0 && dollars(spent.usd),
    duration(spent.milliseconds + now - Date.parse(updatedAt)),
  ];
}

/** The rows keep their order. */
function mostTelling(rows: Row[], room: number): Row[] {
  if (rows.length <= room) return rows;
  const ranked = states.flatMap((state) => rows.filter((row) => row.state === state));
  const chosen = new Set(ranked.slice(0, Math.max(0, room)));
  return rows.filter((row) => chosen.has(row));
}

function renderRow({ state, indent, label, notes }: Row, columns: number, now: number): string {
  const [style, mark = spinner.charAt(Math.floor(now / 100) % spinner.length)] = marks[state];
  const room = columns - indent - 2;
  if (room < 1) return "";
  const note = clipLine(notes.filter(Boolean).join(" · "), Math.floor(room * 0.7) - 2);
  const name = clipLine(plainLine(label.slice(0, 1000)), room - (note ? stringWidth(note) + 2 : 0));
  const tint = (tone: Style, text: string): string => paint(tone, text, process.stderr);
  return `${" ".repeat(indent)}${tint(style, mark)} ${state === "waiting" ? tint("dim", name) : name}${note && `  ${tint("dim", note)}`}`;
}

const barWidth = 20;

function downloadBar({ name, received, total }: Download): string {
  const bar = "█".repeat(Math.floor((barWidth * received) / total)).padEnd(barWidth, "░");
  return `${bar} ${String(Math.floor((100 * received) / total)).padStart(3)}% of ${sizeOf(total)} ${plainLine(name)}`;
}

/** For a log. It changes with each tenth. */
export function downloadLine({ name, received, total }: Download): string {
  return `Downloading ${plainLine(name)}: ${10 * Math.floor((10 * received) / total)}% of ${sizeOf(total)}`;
}

function sizeOf(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
