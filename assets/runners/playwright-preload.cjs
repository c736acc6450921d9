// Loaded into Playwright's workers. Before a test's pages close, it attaches what they show, for our reporter.
// It also leaves deep proof's marks, which a page can only log.
const { mkdirSync } = require("node:fs");
const { createRequire } = require("node:module");
const { stopsAtFailure } = require("./records.cjs");

// Processes that the tests fork must not load this.
process.execArgv = process.execArgv.filter((flag) => flag !== `--require=${__filename}`);

const requireAsWorker = (name) => createRequire(process.argv[1])(name);
const mostErrors = 20;

/** Has `then` see each result of an asynchronous method. */
function follow(owner, method, then) {
  const original = owner[method];
  owner[method] = async function (...given) {
    const result = await original.apply(this, given);
    then(result);
    return result;
  };
}

function watch(context) {
  const errors = new Set();
  const note = (text) => errors.size < mostErrors && errors.add(text);
  context.on("page", (page) => {
    page.on("console", (message) => leaveMark(message.text()));
    page.on("pageerror", (error) => note(`Uncaught ${error.stack?.split("\n", 2).join(" ") || error.message}`));
    page.on(
      "console",
      (message) => message.type() === "error" && note(`${message.text()} (${message.location().url})`),
    );
  });
  // Nobody looks at the page of a mutant.
  if (stopsAtFailure) return;
  const { close } = context;
  context.close = async (...given) => {
    await look(context, errors).catch(() => {});
    return close.apply(context, given);
  };
}

function leaveMark(text) {
  if (!/^\/.*\/\.specproof-marks\/specproof-\d+$/.test(text)) return;
  try {
    mkdirSync(text);
  } catch {
    // It is there already, or no deep proof is watching.
  }
}

/** It must never be why a test fails, so it takes a small share of the test's time, and gives up on a page that hangs. */
async function look(context, errors) {
  const page = context.pages().findLast((open) => /^(https?|file):/.test(open.url()));
  if (!page) return;
  const test = requireAsWorker("playwright/test").test.info();
  const timeout = Math.min(5000, test.timeout / 3 || 5000);
  const [view, snapshot] = await Promise.allSettled([
    page.screenshot({ type: "jpeg", quality: 60, scale: "css", caret: "initial", timeout }),
    // Older versions have no such snapshot.
    test.errors.length > 0 ? page.locator("body").ariaSnapshot?.({ timeout }) : undefined,
  ]);
  const seen = { url: page.url(), view: view.value?.toString("base64"), snapshot: snapshot.value, errors: [...errors] };
  await test.attach("_specproof", { body: JSON.stringify(seen) });
}

try {
  const { chromium, firefox, webkit } = requireAsWorker("playwright-core");
  for (const type of [chromium, firefox, webkit]) {
    for (const method of ["launch", "connect"]) follow(type, method, (browser) => follow(browser, "newContext", watch));
    follow(type, "launchPersistentContext", watch);
  }
} catch {
  // A thread loads this too, and has no script to resolve from. Whatever the cause, the tests run unwatched.
}
