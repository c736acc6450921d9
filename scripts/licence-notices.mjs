import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** The licence and notice texts of every package that one of these files belongs to. */
export function licenceNotices(files) {
  const folders = new Set(files.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = new Set([...folders].map(noticeOf).sort());
  return `${["specproof includes parts of these packages.", ...notices].join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder) {
  const read = (file) => readFileSync(path.join(folder, file), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  if (texts.length === 0 && !license) throw new Error(`${name} names no licence, so it cannot be bundled`);
  const credit = author && `By ${author.name ?? author}`;
  return [`${name} ${version} (${license ?? "see below"})`, ...(texts.length > 0 ? texts : [credit])]
    .filter(Boolean)
    .join("\n\n");
}
