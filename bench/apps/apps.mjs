// Has an application built from each task's prompt, and scores it with tests that no builder sees.

import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import path from "node:path";
import { Option, program } from "commander";
import { typedPath } from "../flags.mjs";
import { meterServer } from "../meter-server.mjs";
import { contestants } from "./contestants.mjs";
import { score } from "./score.mjs";

const options = program
  .name("npm run bench:apps --")
  .argument("<checkout>", "a checkout of francdente/constraint-decay", typedPath)
  .option("--task <names...>", "files of its data/tasks, without .json", [
    "node-fastify-openapi-clean_architecture-postgres-sequelize",
    "uv-fastapi-openapi-clean_architecture-postgres-sqlalchemy",
    "uv-aiohttp-openapi-postgres",
    "node-express-openapi-postgres",
  ])
  .addOption(new Option("--contestant <names...>").choices(Object.keys(contestants)).default(["specproof"]))
  .option("--base-url <url>", "the model's server; with none, the results are only printed")
  .option("--model <name>", "the model")
  .option(
    "--results <file>",
    "every try is added here, and its files go beside it",
    typedPath,
    typedPath("apps/results.jsonl"),
  )
  .parse()
  .opts();
if (options.baseUrl && !options.model) program.error("--base-url needs --model");
const [checkout] = program.processedArgs;
const tasks = options.task.map(readTask);

mkdirSync(path.dirname(options.results), { recursive: true });
for (const task of options.baseUrl ? tasks : []) {
  for (const contestant of options.contestant)
    appendFileSync(options.results, `${JSON.stringify(await tryOnce(task, contestant))}\n`);
}
if (!existsSync(options.results))
  program.error(`there are no results in ${options.results}: add --base-url and --model`);
printTries(readFileSync(options.results, "utf8").trim().split("\n").map(JSON.parse));

function readTask(name) {
  const file = path.join(checkout, "data/tasks", name.split("-")[0], `${name}.json`);
  if (!existsSync(file)) program.error(`there is no task ${file}`);
  const { prompt, repoMetadata, postmanCollection } = JSON.parse(readFileSync(file, "utf8"));
  const stated = Object.fromEntries([...prompt.matchAll(/^- (\w+)=(\S+)$/gm)].map(([, key, value]) => [key, value]));
  const database = { username: "user", password: "password", db: "app", host: "postgres", port: "5432", ...stated };
  const collection = path.join(checkout, "runtime/newman", postmanCollection);
  return { ...repoMetadata, name, prompt, checkout, collection, database };
}

async function tryOnce(task, contestant) {
  const place = mkdtempSync(path.join(path.dirname(options.results), `${task.name}-${contestant}-`));
  const [folder, delivered, log] = ["work", "delivered", "log.txt"].map((name) => path.join(place, name));
  for (const one of [folder, delivered]) mkdirSync(one);
  console.error(`${contestant} builds ${task.name} in ${folder}`);
  const meter = await meterServer(options.baseUrl);
  const setting = { task, folder, delivered, log, url: meter.url, model: options.model };
  const claim = await contestants[contestant](setting).finally(meter.close);
  const { requests, prompt, completion } = meter.used;
  const scored = await score({ task, folder: delivered, log });
  return { task: task.name, contestant, ...claim, requests, tokens: prompt + completion, ...scored };
}

function printTries(tries) {
  const rowOf = (some) => {
    const sum = (figure) => Math.round(some.reduce((all, one) => all + Number(figure(one)), 0));
    return {
      tries: some.length,
      claimed: sum((one) => one.claimed),
      pass: sum((one) => one.passes),
      "wrong claims": sum((one) => one.claimed && !one.passes),
      requests: sum((one) => one.requests),
      tokens: sum((one) => one.tokens),
      seconds: sum((one) => one.seconds),
    };
  };
  const groups = {};
  for (const keyOf of [({ contestant, task }) => `${contestant}: ${task}`, ({ contestant }) => `${contestant}: all`]) {
    for (const one of tries) groups[keyOf(one)] = [...(groups[keyOf(one)] ?? []), one];
  }
  console.table(Object.fromEntries(Object.entries(groups).map(([key, some]) => [key, rowOf(some)])));
}
