/** Prints each contestant's sums, specproof's paired counts against each, and the targets. False if one is missed. */
export function printScores(records) {
  const of = (name) => new Map(records.flatMap((one) => (one.contestant === name ? [[one.problem, one]] : [])));
  const [bare, ours, aider] = ["bare", "specproof", "aider"].map(of);
  const first = new Map([...ours].map(([id, { solvedAtFirst }]) => [id, { solved: solvedAtFirst }]));
  const repeated = of("repeated").size > 0 ? withRepeats(bare, records) : new Map();
  const scores = { bare, "our first request": first, specproof: ours, repeated, aider };
  const rows = Object.entries(scores).filter(([, one]) => one.size > 0);
  console.table(Object.fromEntries(rows.map(([name, one]) => [name, sumUp([...one.values()])])));

  const targets = [];
  const against = (label, mine, theirs, target, meets) => {
    const pair = pairUp(mine, theirs);
    if (pair.problems === 0) return;
    const counts = `${pair.mine.solved} solved against ${pair.theirs.solved} of ${pair.problems}`;
    const paired = `won ${pair.won}, lost ${pair.lost}, p = ${signTest(pair.won, pair.lost).toFixed(3)}`;
    const tokens = pair.mine.tokens ? `, at ${(pair.mine.tokens / pair.theirs.tokens).toFixed(2)}x the tokens` : "";
    targets.push([meets(pair), `${label}: ${counts} (${paired})${tokens}; target: ${target}`]);
  };
  against("our first request, to bare", first, bare, "as many", ({ won, lost }) => won >= lost);
  against("to bare", ours, bare, "1.5x, or half of its misses", ({ mine, theirs, problems }) => {
    return mine.solved > 0 && mine.solved >= Math.min(1.5 * theirs.solved, (theirs.solved + problems) / 2);
  });
  const isSpent = [...repeated.values()].every(({ visible }) => visible);
  against("to repeated", ours, repeated, "more, at equal tokens", ({ won, lost, mine, theirs }) => {
    return won > lost && (isSpent || mine.tokens <= theirs.tokens);
  });
  against("to aider", ours, aider, "more, at half the tokens", ({ won, lost, mine, theirs }) => {
    return won > lost && mine.tokens <= theirs.tokens / 2;
  });
  const { claims, "wrong claims": wrong } = sumUp([...ours.values()]);
  if (claims > 0) targets.push([wrong <= claims / 10, `${wrong} of ${claims} clean claims are wrong; target: 10%`]);
  for (const [met, line] of targets) console.log(`${met ? "ok  " : "MISS"}  ${line}`);
  return targets.every(([met]) => met);
}

/** Its first try is the bare request, its answer the last, and it claims what passes the visible tests. */
function withRepeats(bare, records) {
  return new Map(
    [...bare].map(([id, one]) => {
      const tries = [one, ...records.filter(({ contestant, problem }) => contestant === "repeated" && problem === id)];
      const costs = ["requests", "prompt", "reply", "seconds"].map((field) => [field, sum(tries, field)]);
      return [id, { ...tries.at(-1), claimed: tries.at(-1).visible, ...Object.fromEntries(costs) }];
    }),
  );
}

const sum = (scores, field) => scores.reduce((total, one) => total + Number(one[field] ?? 0), 0);

function sumUp(scores) {
  const wrong = scores.filter(({ solved }) => !solved);
  return {
    problems: scores.length,
    solved: sum(scores, "solved"),
    claims: sum(scores, "claimed"),
    "wrong claims": sum(wrong, "claimed"),
    concerns: sum(scores, "doubted"),
    "of them wrong": sum(wrong, "doubted"),
    requests: sum(scores, "requests"),
    tokens: sum(scores, "prompt") + sum(scores, "reply"),
    "in replies": sum(scores, "reply"),
    seconds: sum(scores, "seconds"),
  };
}

/** Over the problems that both tried. */
function pairUp(mine, theirs) {
  const ids = [...mine.keys()].filter((id) => theirs.has(id));
  const only = (one, other) => ids.filter((id) => one.get(id).solved && !other.get(id).solved).length;
  const [a, b] = [mine, theirs].map((scores) => sumUp(ids.map((id) => scores.get(id))));
  return { problems: ids.length, mine: a, theirs: b, won: only(mine, theirs), lost: only(theirs, mine) };
}

/** How often two equals would differ this much or more, either way. */
function signTest(won, lost) {
  const differing = won + lost;
  let [chance, tail] = [0.5 ** differing, 0];
  for (let fewer = 0; fewer <= Math.min(won, lost); fewer++) {
    tail += chance;
    chance *= (differing - fewer) / (fewer + 1);
  }
  return Math.min(1, 2 * tail);
}
