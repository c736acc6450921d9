import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** The Chromium on PATH, headless, with its own calls to the network switched off. */
export function launchChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("There is no chromium on PATH. On Debian: apt-get install chromium");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
  return chromium.launch({ executablePath, args });
}
