#!/usr/bin/env node
// The installed command. It is CommonJS, because starting Node's ES module loader costs half as much as Node itself.
import { readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { runBundle } from "./run-bundle.js";

const quick = path.join(__dirname, "quick");
const bundle = `${process.argv.slice(2).find((word) => word !== "--json")}.js`;

// A quick command requires packages that are ES modules, which Node 21 and an early 22 cannot do.
if (process.features.require_module && readdirSync(quick).includes(bundle)) runBundle(path.join(quick, bundle));
else void import(pathToFileURL(path.join(__dirname, "cli.js")).href);
