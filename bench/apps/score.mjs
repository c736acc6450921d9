import { copyFileSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { inRoom } from "./room.mjs";

/** Installs and starts the application in `folder` as the task says, and runs the hidden collection against it. */
export async function score({ task, folder, log }) {
  copyFileSync(task.collection, path.join(folder, ".collection.json"));
  const address = `http://localhost:${task.port}`;
  const variables = { APIURL: address + task.baseUrl, USERNAME: "user", EMAIL: "user@mail.com", PASSWORD: "password" };
  const newman = [
    ...["npx", "--yes", "newman@6", "run", ".collection.json", "--timeout-request", "10000"],
    ...["--reporters", "json", "--reporter-json-export", ".newman.json"],
    ...Object.entries(variables).flatMap(([name, value]) => ["--global-var", `${name}=${value}`]),
  ];
  const ready = `curl -fs --retry 120 --retry-delay 1 --retry-all-errors ${address}${task.healthcheckEndpoint}`;
  const start = `{ ${task.runCmds.join(" && ")} & }`;
  await inRoom({ task, folder, log }, [...task.setupCmds, start, ready, quote(newman)].join(" && "));

  const report = path.join(folder, ".newman.json");
  if (!existsSync(report)) return { passes: false, passed: 0, failed: ["it did not install or start"] };
  const { executions, failures } = JSON.parse(readFileSync(report, "utf8")).run;
  const assertions = executions.flatMap(({ item, response, assertions = [] }) =>
    assertions
      .filter(({ assertion }) => !contradictsPrompt(assertion, response))
      .map(({ assertion, error }) => ({ name: `${item.name}: ${assertion}`, error })),
  );
  const broken = failures.filter(({ error }) => error.name !== "AssertionError");
  const failed = [
    ...assertions.filter(({ error }) => error).map(({ name }) => name),
    ...broken.map(({ source, error }) => `${source.name}: ${error.message}`),
  ];
  return { passes: failed.length === 0, passed: assertions.filter(({ error }) => !error).length, failed };
}

/** The collection wants each article's body in a list, which the prompt's OpenAPI file leaves out. */
function contradictsPrompt(assertion, response) {
  const reply = Buffer.from(response?.stream?.data ?? []).toString();
  return assertion.includes('"body"') && /"articles"\s*:\s*\[/.test(reply);
}
