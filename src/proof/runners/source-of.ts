import { existsSync } from "node:fs";
import path from "node:path";

const builtFile = /^(.*\/)?(?:dist|build|out|lib)\/(.*)\.([cm]?)js$/;

/** The file that a built test came from, since that is the one a change holds and a repair edits. Else the file itself. */
export function sourceOf(file: string, folder: string): string {
  const [, home = "", stem, kind] = builtFile.exec(file) ?? [];
  if (stem === undefined) return file;
  const candidates = [`${home}src/${stem}`, `${home}${stem}`].flatMap((place) =>
    [`${kind}ts`, "tsx", `${kind}js`].map((extension) => `${place}.${extension}`),
  );
  return candidates.find((candidate) => existsSync(path.join(folder, candidate))) ?? file;
}
