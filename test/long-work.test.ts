import { readdirSync, statSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { Registry } from "./kit/registry.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer, silence } from "./kit/scripted-server.js";

const write = (path, content) => ["write", { path, content }];
const run = (command) => ["run", { command }];
const seconds = { hours: 3600, days: 86400 };
const testFor = (name) =>
  write(`test/${name}.test.js`, testOf(name, `${name} convert`, `assert.equal(${name}(2), ${2 * seconds[name]})`));
const finish = (name) => {
  const proves = [{ criterion: `feat-${name === "hours" ? 1 : 2}/AC1`, tests: [`${name} convert`] }];
  return ["finish", { summary: `Convert ${name}`, proves }];
};
const extendsEach = (requests) =>
  requests.slice(1).map(({ body }, index) => {
    const before = requests[index].body.messages;
    return JSON.stringify(body.messages.slice(0, before.length)) === JSON.stringify(before);
  });

test("parallel sprints that each add a dependency and a migration both land, also across a kill", async () => {
  const registry = await Registry.start();
  for (const [name, value] of Object.entries(seconds)) registry.npm(`in-${name}`, `module.exports = ${value};`);
  const project = new ScratchProject({
    ...units,
    ".gitignore": "node_modules\n",
    ".npmrc": `registry=${registry.url}/\nfetch-retries=0\n`,
    "package-lock.json": { name: "units", lockfileVersion: 3, packages: { "": { name: "units" } } },
    "migrations/001_minutes.sql": "create table minutes (n int);\n",
    "UNITS.md": "- minutes\n",
    [specFile]: spec([feature(1), feature(2)]),
  }).commit();
  const work = (name) =>
    calling(
      run(`npm install in-${name} && echo '- ${name}' >> UNITS.md`),
      write(`src/${name}.js`, `import unit from "in-${name}";\n\n${codeOf(name, "n * unit")}`),
      write(`migrations/002_${name}.sql`, `create table ${name} (n int);\n`),
      testFor(name),
    );
  const onceLanded = (line) => async (response) => {
    await vi.waitUntil(() => project.git("branch", "--list", branch), { timeout: 100_000, interval: 200 });
    line(response);
  };
  const conflict = (landed, yours) =>
    `<<<<<<< specproof: landed\n${landed}\n=======\n${yours}\n>>>>>>> specproof: yours\n`;
  const [hours, days] = ['    "in-hours": "^1.0.0"', '    "in-days": "^1.0.0"'];
  const server = await scriptedServer({
    "## Sprint: Convert hours": [work("hours"), calling(finish("hours"))],
    "## Sprint: Convert days": [
      work("days"),
      onceLanded(calling(finish("days"))),
      silence,
      calling(
        ["edit", { path: "package.json", old: conflict(hours, days), new: `${days},\n${hours}\n` }],
        write("UNITS.md", "- minutes\n- hours\n=======\n- days\n"),
        finish("days"),
      ),
      calling(
        write("UNITS.md", "- minutes\n- hours\n- days\n"),
        run("mv migrations/002_days.sql migrations/003_days.sql"),
        finish("days"),
      ),
    ],
  });
  const asked = () => server.asked("## Sprint: Convert days");
  const command = ["run", specId, ...server.flags, "--concurrency", "2", "--no-deep"];
  const first = project.start(...command);
  await vi.waitUntil(() => asked().length === 3 || !first.isRunning(), { timeout: 110_000 });
  await first.kill();
  expect(await project.specproof(...command)).toMatchObject({ verdict: "PASS" });

  const told = asked().map(({ body }) => body.messages.at(-1).content);
  expect(told[2]).toMatch(/UNITS.md:2 has .*package.json:\d+ has .*002_days.sql takes .*002_hours.*- Convert hours/s);
  expect(told[4]).toMatch(/UNITS.md:3 has .*002_days.sql takes/s);
  expect([extendsEach(asked()), told[3]]).toEqual([[true, true, true, true], told[2]]);
  const { packages } = JSON.parse(project.git("show", `${branch}:package-lock.json`));
  expect(Object.keys(packages)).toEqual(["", "node_modules/in-days", "node_modules/in-hours"]);
  expect(project.git("show", `${branch}:UNITS.md`)).toBe("- minutes\n- hours\n- days");
  expect(project.git("ls-tree", "--name-only", `${branch}:migrations`)).toMatch(/002_hours.sql\n003_days.sql$/);
  expect(project.git("for-each-ref", "refs/specproof/edits")).toBe("");
}, 240_000);

test("a sprint of 120 turns outgrows its window, is killed twice, and lands with no answer asked for again", async () => {
  const word = (n) => n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const notes = Array.from({ length: 119 }, (_, n) => [`notes/${n}.txt`, `On ${word(n)}.\n`.repeat(60)]);
  const turns = notes.map(([path]) => calling(["read", { path }]));
  turns.push(calling(write("src/hours.js", codeOf("hours", "n * 3600")), testFor("hours"), finish("hours")));
  const kills = [40, 90];
  for (const at of kills) turns.splice(at, 0, silence);
  const project = new ScratchProject({ ...units, ...Object.fromEntries(notes), [specFile]: spec([feature(1)]) });
  const server = await scriptedServer({ "": turns });
  const command = ["run", specId, ...server.flags, "--context-tokens", "12000", "--no-deep"];
  project.commit();
  for (const at of kills) {
    const running = project.start(...command);
    await vi.waitUntil(() => server.requests.length > at || !running.isRunning(), { timeout: 100_000 });
    await running.kill();
  }
  const { verdict, runId } = await project.specproof(...command);
  expect([verdict, server.requests.length]).toEqual(["PASS", 122]);
  for (const at of kills) expect(server.requests[at + 1].body.messages).toEqual(server.requests[at].body.messages);

  const trims = extendsEach(server.requests).filter((extended) => !extended).length;
  expect(trims).toBeGreaterThan(0);
  expect(trims).toBeLessThan(12);
  const folder = project.path(`.rstack/runs/${runId}`);
  const sizes = readdirSync(folder, { recursive: true }).map((file) => statSync(`${folder}/${file}`));
  const stored = sizes.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
  expect(stored / turns.length).toBeLessThan(3000);
}, 240_000);

test("a conversation that the server finds too long is trimmed, and goes on", async () => {
  const notes = ["a", "b", "c", "d", "e"].map((name) => [`notes/${name}.txt`, `On ${name}, at length.\n`.repeat(200)]);
  const turns = [...notes.map(([path]) => calling(["read", { path }])), calling(["give_up", { reason: "Enough." }])];
  const tooLong = (response) => response.writeHead(400).end('{"error": "This exceeds the maximum context length"}');
  const project = new ScratchProject({ ...units, ...Object.fromEntries(notes), [specFile]: spec([feature(1)]) });
  const server = await scriptedServer({
    "": (response) => (server.requests.at(-1).text.length > 14_000 ? tooLong : turns.shift())(response),
  });
  const { tasks } = await project.commit().specproof("run", specId, ...server.flags);
  expect([tasks[0].reason, server.requests.length]).toEqual(["Enough.", 7]);
});

test("a write that a kill put off does not undo what was committed meanwhile", async () => {
  const project = new ScratchProject({ ...units, "UNITS.md": "- minutes\n", [specFile]: spec([feature(1)]) }).commit();
  const server = await scriptedServer({
    "": [
      calling(testFor("hours"), run("grep weeks UNITS.md || sleep 100"), write("UNITS.md", "- minutes\n- hours\n")),
      calling(["give_up", { reason: "Enough." }]),
    ],
  });
  const first = project.start("run", specId, ...server.flags);
  const journals = () => readdirSync(project.path(".rstack/runs")).map((id) => `.rstack/runs/${id}/journal.jsonl`);
  const hasWritten = () => server.requests.length > 0 && project.read(journals()[0]).includes("tool_answered");
  await vi.waitUntil(hasWritten, { timeout: 100_000 });
  await first.kill();
  project.write({ "UNITS.md": "- minutes\n- weeks\n" }).commit();
  await project.specproof("run", specId, ...server.flags);
  expect(server.requests[1].text).toMatch(/- weeks.*The project has moved on.*UNITS.md has changed/s);
});
