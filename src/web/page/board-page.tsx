import type { ComponentChildren, JSX } from "preact";
import { count, moment } from "../../formats/figures.js";
import type { BoardView } from "../board/routes.js";
import { Badge, Command, Problems, ProgressBar, Section, Title } from "./parts.js";
import { linkTo } from "./use-place.js";
import { useView } from "./use-view.js";

export function BoardPage(): JSX.Element {
  const { view, problems } = useView("board", {}, { every: 1500 });
  return (
    <main class="page">
      <Problems list={problems} />
      {view && (
        <>
          <Title text={view.project} />
          <Problems list={view.diagnostics} />
          <List title="Features" start='specproof new "a title"' rows={view.features.map(featureRow)} />
          <List title="Specs" start='specproof build "what you want"' rows={view.specs.map(specRow)} />
          {view.otherSpecs.length > 0 && <List title="Other tools' specs" rows={view.otherSpecs.map(otherSpecRow)} />}
          {view.drift && <List title="Drift" rows={driftRows(view.drift)} />}
          <List title="Runs" start="specproof run <spec or plan>" rows={runRows(view, view.specs)} />
          {view.lastVerdict && <List title="Last verify" rows={[verdictRow(view.lastVerdict)]} />}
        </>
      )}
    </main>
  );
}

interface Row {
  id: string;
  title: string;
  link?: string;
  state: JSX.Element;
  detail?: ComponentChildren;
  next?: string;
}

export function List({ title, start, rows }: { title: string; start?: string; rows: Row[] }): JSX.Element {
  return (
    <Section title={title} count={start ? rows.length : undefined}>
      <ul class="card rows">
        {rows.map((row) => (
          <li key={row.link ?? row.id} class="row">
            <div>
              {row.link ? (
                <a href={row.link} data-item>
                  {row.title}
                </a>
              ) : (
                <b>{row.title}</b>
              )}
              <span class="sub">{row.id}</span>
            </div>
            <div>{row.state}</div>
            <div class="dim">{row.detail}</div>
            <Command text={row.next} />
          </li>
        ))}
        {rows.length === 0 && (
          <li class="dim">
            None yet. Start one with <Command text={start} />
          </li>
        )}
      </ul>
    </Section>
  );
}

function featureRow({ feature, title, mission, kind, step, progress, next }: BoardView["features"][number]): Row {
  const words = { step, terminal: "done", blocked: `blocked at ${step}`, decision_required: `decide at ${step}` };
  const state = <Badge state={kind}>{kind === "unknown" ? kind : words[kind]}</Badge>;
  return {
    id: `${feature} · ${mission} mission`,
    title,
    state,
    detail: progress && <ProgressBar {...progress} />,
    next,
  };
}

function specRow({ specId, title, file, shown, openQuestions, next }: BoardView["specs"][number]): Row {
  const detail = openQuestions > 0 && count(openQuestions, "open question");
  const link = linkTo({ spec: file });
  return { id: specId, title: title || specId, link, state: <Badge state={shown} />, detail, next };
}

type Titles = { specId: string; title: string }[];

export function runRows({ starting, runs }: Pick<BoardView, "starting" | "runs">, specs: Titles): Row[] {
  const first = starting.map(({ subject, since }) => ({
    id: `${moment(since)} · ${subject}`,
    title: specs.find(({ specId }) => specId === subject)?.title || subject,
    state: <Badge state="starting" />,
    detail: "first gates",
  }));
  return [...first, ...runs.map((run) => runRow(run, specs))];
}

function runRow(run: BoardView["runs"][number], specs: Titles): Row {
  const named = run.kind === "spec" ? specs.find(({ specId }) => specId === run.subject) : run.tasks[0];
  return {
    id: `${moment(run.updatedAt)} · ${run.subject}`,
    title: named?.title || run.subject,
    link: linkTo({ run: run.runId }),
    state: <Badge state={run.shown} />,
    detail: run.stale ?? <ProgressBar {...run.progress} />,
    next: run.next,
  };
}

function otherSpecRow({ name, tool, folder, next }: BoardView["otherSpecs"][number]): Row {
  return { id: folder, title: name, state: <Badge state={tool} />, next };
}

function driftRows({ at, kept, drifted, stale }: NonNullable<BoardView["drift"]>): Row[] {
  const state = at === undefined ? "not checked" : stale ? "stale" : drifted.length > 0 ? "failed" : "kept";
  const title = at === undefined ? "Recorded proofs" : `${kept} of ${kept + drifted.length} criteria kept`;
  return [
    { id: at ? moment(at) : "", title, state: <Badge state={state} />, next: stale ? "specproof drift" : undefined },
    ...drifted.map((one) => ({
      id: `${one.spec} · ${one.id}`,
      title: one.source ?? one.id,
      state: <Badge state={one.state} />,
    })),
  ];
}

function verdictRow({
  verdict,
  at,
  base,
  stale,
  objections,
  caveat,
  next,
}: NonNullable<BoardView["lastVerdict"]>): Row {
  return {
    id: [moment(at), ...objections].concat(caveat ?? []).join(" · "),
    title: `The working tree against ${base.slice(0, 7)}`,
    state: <Badge state={stale ? "stale" : verdict} />,
    detail: stale && "edited since",
    next,
  };
}
