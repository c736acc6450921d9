// Which of a step's candidates is likeliest to be right, by what each gave for the same calls, and what doubt remains.
import { plainLine } from "../../../formats/plain-text.js";
import type { Answers } from "../../../journal/events.js";
import type { Candidate, StepState } from "../../../journal/run-state.js";
import type { Remark } from "../../../proof/judgement.js";

type Passing = Required<Candidate>;

/** Of those that pass the gates, the ones that miss the fewest examples. The one that most others agree with is first. */
export function rankCandidates(candidates: Candidate[]): Passing[] {
  const passing = candidates.filter((one): one is Passing => one.answers !== undefined);
  const fewest = Math.min(...passing.map(({ answers }) => misses(answers).length));
  const leading = passing.filter(({ answers }) => misses(answers).length === fewest);
  const support = ({ answers }: Passing): number =>
    leading.reduce((sum, other) => sum + sharedResults(answers, other.answers), 0);
  return leading.toSorted((a, b) => support(b) - support(a));
}

export function misses(answers: Answers): Answers {
  return answers.filter(({ result, stated }) => stated !== undefined && roundedLike(stated, result) !== stated);
}

/** People cut a long fraction short. */
function roundedLike(stated: string, result: string | undefined): string | undefined {
  const digits = /^-?\d+\.(\d{2,20})$/.exec(stated)?.[1]?.length;
  return digits === undefined ? result : Number(result).toFixed(digits);
}

/** They give the same wherever both give anything, which is somewhere. */
export function agree(ours: Answers, theirs: Answers): boolean {
  return sharedResults(ours, theirs) > 0 && differences(ours, theirs).length === 0;
}

function sharedResults(ours: Answers, theirs: Answers): number {
  return ours.filter(({ result }, at) => result !== undefined && result === theirs[at]?.result).length;
}

function differences(ours: Answers, theirs: Answers): { call: string; result: string; other: string }[] {
  return ours.flatMap(({ call, result }, at) => {
    const other = theirs[at]?.result;
    return result === undefined || other === undefined || result === other ? [] : { call, result, other };
  });
}

/** What the next candidate is told, if even the best gets an example wrong. */
export function missedExample(candidates: Candidate[]): string | undefined {
  const [missed] = misses(rankCandidates(candidates)[0]?.answers ?? []);
  return missed && `\`${missed.call}\` must give ${missed.stated}`;
}

/** Adds what the comparisons showed. It is a concern and never a fault, since nobody knows which result is right. */
export function remarkOnAgreement(steps: Iterable<StepState>): Remark[] {
  const findings = [...steps].flatMap((step) =>
    findingsOf(step).map((finding) => ({ ...finding, says: plainLine(`${step.file}: ${finding.says}`, 1000) })),
  );
  return [...new Set(findings.map(({ name }) => name))].map((name) => {
    const own = findings.filter((finding) => finding.name === name);
    const doubts = own.filter(({ holds }) => !holds);
    const evidence = (doubts.length > 0 ? doubts : own).map(({ says }) => says).join("\n");
    return { name, status: doubts.length > 0 ? "WARN" : "PASS", evidence };
  });
}

function findingsOf({ comparison, repairs, output }: StepState): { name: string; holds: boolean; says: string }[] {
  const leading = rankCandidates(comparison?.candidates ?? []);
  const chosen = leading.find((one) => one.output === comparison?.chosen && one.output === output);
  if (!comparison || !chosen) return [];
  const missed = misses(chosen.answers).map(({ call, result, stated }) => {
    const gives = result === undefined ? "gives no result" : `gives ${result}`;
    const says = `\`${call}\` ${gives}, but its example says ${stated}; mend the code or the example`;
    return { name: "examples_hold", holds: false, says };
  });
  if (missed.length > 0) return missed;

  const [differing] = leading.flatMap(({ answers }) => differences(chosen.answers, answers));
  const tries = repairs.length + comparison.candidates.length;
  const others = leading.filter((one) => one !== chosen);
  const shared = Math.max(0, ...others.map(({ answers }) => sharedResults(chosen.answers, answers)));
  const held = chosen.answers.some(({ stated }) => stated !== undefined) ? "the tests and examples" : "the tests";
  const says = differing
    ? `\`${differing.call}\` gives ${differing.result}, but ${differing.other} in another candidate that passes ${held} too; add a test that says which is right`
    : shared > 0
      ? `${leading.length} candidates pass ${held}, and agree on ${shared} further inputs`
      : `only 1 of ${tries} candidates passes ${held} and answers further inputs, so it may do so by luck; read it`;
  return [{ name: "candidates_agree", holds: !differing && shared > 0, says }];
}
