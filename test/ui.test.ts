import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { BlobStore } from "../src/journal/blob-store.js";
import { plan, step } from "./kit/documents.js";
import { jpeg } from "./kit/pictures.js";
import { question, sampleSpec, specFile } from "./kit/sample-spec.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer } from "./kit/scripted-server.js";
import { startBoard } from "./kit/start-board.js";

const unclear = sampleSpec({ status: "needs-clarification", clarificationQuestions: [question(1)] });
const answer = (more = {}) => JSON.stringify({ file: specFile, questionId: "Q1", answer: "B", ...more });

async function setUp(files = {}) {
  const project = new ScratchProject({ [specFile]: unclear, ...files }).commit();
  const { url, child } = await startBoard(project);
  async function ask(route, query = {}, { headers = {}, body = undefined } = {}) {
    const search = new URLSearchParams({ token: url.searchParams.get("token"), ...query });
    const sent = request(`${url.origin}${route}?${search}`, { headers, method: body ? "POST" : "GET" });
    const [response] = await once(sent.end(body), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { project, url, child, ask };
}

test("every route needs the token, the server's own name, and no other site's Origin", async () => {
  const { project, url, ask } = await setUp();
  expect(url.hostname).toBe("127.0.0.1");
  for (const route of ["/", "/main.js", "/api/board"]) {
    expect((await ask(route)).status).toBe(200);
    expect((await ask(route, {}, { headers: { host: `localhost:${url.port}` } })).status).toBe(200);
    for (const token of ["", "0".repeat(48)]) expect((await ask(route, { token })).status).toBe(403);
    expect((await ask(route, {}, { headers: { host: `example.invalid:${url.port}` } })).status).toBe(403);
  }
  for (const origin of ["http://example.invalid", "null"]) {
    expect((await ask("/api/answer", {}, { headers: { origin }, body: answer() })).status).toBe(403);
  }
  expect(project.readJson(specFile)).toEqual(unclear);
  expect((await ask("/")).headers["content-security-policy"]).toContain("default-src 'none'");
});

test("a request reaches only the specs and runs that the project lists", async () => {
  const { project, ask } = await setUp({
    "other.json": unclear,
    "plan.json": plan([step(1, { file_output: "a.txt" })]),
  });
  const server = await scriptedServer({ "": fence("words\n") });
  const { runId } = await project.specproof("run", "plan.json", ...server.flags);
  const where = { run: runId, task: "plan_units", step: "1" };
  expect((await ask("/api/changes", where)).body).toContain("+words");
  for (const route of ["/api/run", "/api/step", "/api/changes"]) {
    expect((await ask(route, { ...where, run: `../runs/${runId}` })).status).toBe(404);
  }
  const [{ reply }] = JSON.parse((await ask("/api/run", where)).body).attempts;
  const picture = new BlobStore(project.root, runId).keep(jpeg(4, 3));
  expect((await ask("/api/picture", { ...where, id: picture })).headers["content-type"]).toBe("image/jpeg");
  for (const id of [reply, `../blobs/${picture}`, "0".repeat(64)])
    expect((await ask("/api/picture", { ...where, id })).status).toBe(404);
  expect((await ask("/api/spec", { file: "other.json" })).status).toBe(404);
  expect((await ask("/api/answer", {}, { body: answer({ file: "other.json" }) })).status).toBe(404);
  expect((await ask("/other.json")).status).toBe(404);
});

test("an answer that is broken, empty or too long is refused with its reason, and changes nothing", async () => {
  const { project, ask } = await setUp();
  const bodies = {
    bad_usage: "{",
    empty_answer: answer({ answer: " " }),
    too_large: answer({ answer: "a".repeat(66_000) }),
  };
  for (const [code, body] of Object.entries(bodies)) {
    expect(JSON.parse((await ask("/api/answer", {}, { body })).body)).toMatchObject({ diagnostics: [{ code }] });
  }
  expect(project.readJson(specFile)).toEqual(unclear);
});

test("a port that is taken exits 2, and Ctrl-C ends the server with 0", async () => {
  const { project, url, child, ask } = await setUp();
  const second = await project.specproof("ui", "--port", url.port);
  expect(second).toMatchObject({ exitCode: 2, diagnostics: [{ code: "port_unavailable" }] });
  await ask("/");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});
