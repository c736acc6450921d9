// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are other tools' references
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { revisionFiles } from "../../workspace/project-files.js";
import { readNeeds } from "../needs.js";
import { formatEnv, interpolate, parseEnv } from "./env-file.js";
import { provideNeeds } from "./provide-needs.js";

async function provide(files, { carry = [], settings = undefined, ...place } = {}) {
  const { root } = files.root ? files : new ScratchProject({ ".gitignore": ".env\n.env.local\n", ...files }).commit();
  const needs = await readNeeds(await revisionFiles(root, "HEAD"), settings);
  return provideNeeds({ root, folder: root, sandbox: true, confined: true, ownNetwork: true, ...place }, needs, carry);
}

const workflow = (steps) => ({ ".github/workflows/ci.yml": { jobs: { check: { steps } } } });

test("each ignored file gets a stand-in without its secrets and comments, and none is exported", async () => {
  const { files, variables } = await provide({
    ".env": "# OLD_TOKEN=hunter1\nTOKEN='hunter2'\nPAGE_SIZE=2 # hunter3\nPASSWORD=published\n",
    ".env.example": "PASSWORD=published\n",
    "web/.env.local": "SECRET=hunter4\nhunter5Q==\n",
  });
  expect(files).toEqual({
    ".env": expect.stringMatching(/^TOKEN='\w{7}'\nPAGE_SIZE=2\nPASSWORD=published\n$/),
    "web/.env.local": expect.stringMatching(/^SECRET=\w{7}\n$/),
  });
  expect([JSON.stringify(files).includes("hunter"), variables]).toEqual([false, {}]);
});

test.each([
  [{ carry: [".env"] }, true],
  [{ carry: [".env"], byModel: true }, false],
  [{ allowRead: [".env"], byModel: true }, true],
  [{ allowRead: [".en"] }, false],
])("with %j, whether the real file is passed is %s", async (options, isReal) => {
  expect((await provide({ ".env": "TOKEN=hunter2\n" }, options)).files[".env"] === "TOKEN=hunter2\n").toBe(isReal);
});

test("an example stands in for a file that the user lacks, and never overrides the tests' own file", async () => {
  const { files, variables } = await provide({
    ".env.example": "MODE=dev\nSIZE=2\nNODE_ENV=production\nSESSION_SECRET=\nMAPS_API_KEY=your-key\n",
    ".env.test": "MODE=test\n",
  });
  const secret = expect.stringMatching(/^[\da-f]{64}$/);
  expect(parseEnv(files[".env"])).toEqual({ MODE: "dev", SIZE: "2", NODE_ENV: "production", SESSION_SECRET: secret });
  expect(variables).toEqual({ SIZE: "2", SESSION_SECRET: secret });
});

test("an example makes no file that git would add", async () => {
  const { files, variables } = await provide({ ".gitignore": "", ".env.sample": "SIZE=2\n" });
  expect([files, variables]).toEqual([{}, { SIZE: "2" }]);
});

test("CI's variables for its tests are passed, under those of specproof.yaml", async () => {
  const env = {
    SIZE: 2,
    MODE: "ci",
    MAPS_TOKEN: "${{ secrets.MAPS }}",
    SHA: "${{ github.sha }}",
    NODE_OPTIONS: "-r x",
  };
  const steps = [
    { run: 'echo "COOKIE_SECRET=$(openssl rand -hex 32)" >> $GITHUB_ENV\ntouch .env' },
    { run: "npm test", env },
    { run: "npm publish", env: { RELEASE: 1 } },
  ];
  const { files, variables } = await provide(workflow(steps), { settings: { env: { MODE: "mine" } } });
  expect(variables).toEqual({ SIZE: "2", MODE: "mine", COOKIE_SECRET: expect.stringMatching(/^\w{64}$/) });
  expect(files).toEqual({ ".env": "" });
});

test("a workflow's variable for one folder does not override another folder's", async () => {
  const steps = [{ run: "cd api && pytest", env: { PORT: 8000 } }];
  const { files, variables } = await provide({ ...workflow(steps), "api/.env": "PORT=1\n", "web/.env": "PORT=3000\n" });
  expect([files, variables]).toEqual([{ "api/.env": "PORT=8000\n", "web/.env": "PORT=3000\n" }, {}]);
});

test("a committed file that a change has made a link is not followed out of the project", async () => {
  const project = new ScratchProject({ ".envrc": "export SIZE=2\n", "../private": "export TOKEN=hunter2\n" }).commit();
  expect((await provide(project)).variables).toEqual({ SIZE: "2" });
  fs.symlinkSync("../private", project.write({ ".envrc": null }).path(".envrc"));
  expect((await provide(project)).variables).toEqual({});
});

test.each([[[]], [[".env"]]])("a path into the checkout leads into the copy, with carry: %j", async (carry) => {
  const project = new ScratchProject({ ".gitignore": ".env\n" }).commit();
  const env = (top) => `DATABASE_URL=sqlite:///${top}/dev.db\nAPP_ROOT=${top}\n`;
  const { files } = await provide(project.write({ ".env": env(project.root) }), { folder: "/copy", carry });
  expect(files[".env"]).toBe(env("/copy"));
});

test("a # within a value does not cut it short, which would show the start of a password", async () => {
  const { files } = await provide({ ".env": "BROKER=amqp://me:hunter#2@mq/jobs # a note\nCOLOR=#fff\n" });
  expect(files[".env"]).toMatch(/^BROKER=amqp:\/\/me:(?!hunter)\w{8}@mq\/jobs\nCOLOR=#fff\n$/);
});

test("values survive being written and read again", () => {
  const values = fc.dictionary(fc.stringMatching(/^[A-Z]{1,8}$/), fc.stringMatching(/^[\w #=$"\n:/]*$/));
  fc.assert(
    fc.property(values, (all) => void expect(parseEnv(formatEnv(all, ""))).toEqual(all)),
    { seed: 1 },
  );
});

test("references are filled in as Compose does, and a circle ends", () => {
  const values = { A: "a", EMPTY: "", LOOP: "${LOOP}" };
  expect(interpolate("$A ${EMPTY:-x} ${EMPTY-x}|${B:-${A}} ${A:?unset} $$A ${LOOP}", values)).toBe("a x |a a $A ");
});
