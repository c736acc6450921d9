import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { findProgram } from "../workspace/find-program.js";
import { createScratchFolder, removeFolder } from "../workspace/with-scratch-folder.js";
import { inCache, namesIn } from "./packages/user-folders.js";
import type { Cause, Provision } from "./provision.js";

const chromiums = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Where Playwright's versions look for the program, inside the folder of a build. */
const layouts = ["linux", "linux64", "linux-arm64"].flatMap((system) => [
  `chrome-${system}/chrome`,
  `chrome-${system}/headless_shell`,
  `chrome-headless-shell-${system}/chrome-headless-shell`,
]);

/** Each version of Playwright asks for a build by its number, and a builder may install any version at any time. */
const builds = { chromium: [1080, 1500], chromium_headless_shell: [1140, 1500], ffmpeg: [1009, 1040] } as const;

/**
 * Playwright's folder of browsers: the builds that the user has installed, and this machine's Chromium in the place of
 * every other. So no project's settings need an edit, and `playwright install chromium` finds its work done.
 * A project that is not known to use Playwright only gets the user's.
 */
export async function provideBrowsers(isExpected: boolean): Promise<Provision> {
  const named = process.env.PLAYWRIGHT_BROWSERS_PATH;
  // They are then inside node_modules.
  if (named === "0") return {};
  const users = named ? path.resolve(named) : inCache("ms-playwright").find(existsSync);
  const chromium = isExpected ? findChromium() : undefined;
  if (!chromium) return { reads: users ? [users] : [], variables: { PLAYWRIGHT_BROWSERS_PATH: users } };

  const folder = await createScratchFolder();
  const standIn = (file: string, program: string): void => {
    mkdirSync(path.dirname(path.join(folder, "own", file)), { recursive: true });
    writeFileSync(path.join(folder, "own", file), `#!/bin/sh\nexec ${quote([program])} "$@"\n`, { mode: 0o755 });
  };
  for (const file of layouts) standIn(file, chromium);
  const ffmpeg = findProgram("ffmpeg");
  if (ffmpeg) standIn("ffmpeg-linux", ffmpeg);
  for (const mark of ["INSTALLATION_COMPLETE", "DEPENDENCIES_VALIDATED"])
    writeFileSync(path.join(folder, "own", mark), "");

  const links = new Map<string, string>();
  for (const [name, [first, last]] of Object.entries(builds))
    for (let build = first; build <= last; build++) links.set(`${name}-${build}`, "own");
  for (const name of users ? namesIn(users) : []) if (/-\d+$/.test(name)) links.set(name, `${users}/${name}`);
  for (const [name, target] of links) symlinkSync(target, path.join(folder, name));
  return {
    reads: users ? [users] : [],
    writes: [folder],
    variables: { PLAYWRIGHT_BROWSERS_PATH: folder, PLAYWRIGHT_SKIP_BROWSER_GC: "1" },
    close: () => removeFolder(folder),
  };
}

function findChromium(): string | undefined {
  return process.platform === "linux" ? findProgram(chromiums) : undefined;
}

const notInstalled =
  /Executable doesn't exist at \S*?\/(chromium|firefox|webkit|ffmpeg)[_-]|distribution '([\w-]+)' is not found/;

/** The browser that Playwright did not find, if this output says so. */
export function explainLackOfBrowser(output: string): Cause | undefined {
  const [, build, channel] = notInstalled.exec(output) ?? [];
  const name = build ?? channel;
  if (name === undefined) return undefined;
  const command = `${/\bBrowserType\.launch/.test(output) ? "" : "npx "}playwright install ${name}`;
  const otherwise =
    name === "chromium" || name === "ffmpeg"
      ? `\`sudo apt-get install ${name}\``
      : "have the tests use Playwright's plain chromium alone";
  return {
    message: `Playwright finds no ${name}`,
    fix: `run \`${command}\`, or ${otherwise}`,
    isLack: true,
    browser: name,
  };
}
