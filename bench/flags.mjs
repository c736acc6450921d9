import path from "node:path";
import { program } from "commander";

export const count = (text) => (/^\d+$/.test(text) ? Number(text) : program.error(`${text} is not a whole number`));

/** npm runs a script in the package's folder, not in the one where it was typed. */
export const typedPath = (text) => path.resolve(process.env.INIT_CWD ?? "", text);
