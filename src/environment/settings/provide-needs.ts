import path from "node:path";
import { isWithin } from "../../workspace/project-path.js";
import type { Needs } from "../needs.js";
import type { Place, Provision } from "../provision.js";
import { type Address, findAddresses } from "../services/find-addresses.js";
import { kinds } from "../services/index.js";
import { isPlaced, type Plan, planServices, type Service } from "../services/plan-services.js";
import { provideServices } from "../services/provide-services.js";
import { formatEnv, interpolate, isForTests, mapValues, parseEnv, type Values } from "./env-file.js";
import { completeSecrets, gatherSettings, readInside, type SettingsSource } from "./gather-settings.js";

/** These tune a toolchain or CI's own machine. How the tools run here is the user's choice, and ours. */
const ofTools =
  /^(PATH|HOME|USER|SHELL|TMPDIR|CI|CC|CXX|ENV|BASH_ENV|VIRTUAL_ENV|JAVA_HOME|NODE_(OPTIONS|PATH|AUTH_TOKEN)|GO[A-Z\d]+|\w+_(PROXY|COLOR)|(LD|DYLD|XDG|GIT|GITHUB|CARGO|CGO|PIP|UV|POETRY|NPM|PNPM|YARN|COREPACK|PLAYWRIGHT|SPECPROOF)_\w+|(PYTHON|PYTEST|RUST)\w*)$/i;
/** Tests that call somebody else's service skip where its key is not set, and would fail on an example's. */
const foreignKey = /API_?KEY|TOKEN$/;

/** The settings and the services of one environment. */
export async function provideNeeds(place: Place, needs: Needs, carry: string[]): Promise<Provision> {
  const sources = await gatherSettings(place, needs, carry);
  const ci = needs.ciVariables.map(({ folder, values }) => ({
    folder,
    values: mapValues(completeSecrets(values, place.root), (value) => value || undefined),
  }));
  const containers = needs.containerVariables.map(({ folder, values }) => expand(values, scopeOf(folder, sources)));
  const passed = mapValues(
    Object.fromEntries((place.passEnv ?? []).map((key) => [key, ""])),
    (_, key) => process.env[key],
  );

  const plan = await planServices(place, {
    declared: needs.services.map((service) => {
      const scope = scopeOf(service.folder, sources);
      const files = (service.envFiles ?? []).map(
        (file) => sources.find((source) => source.file === file)?.values ?? parseEnv(readInside(place.folder, file)),
      );
      const env = expand(Object.assign({}, ...files, service.env), scope);
      return { ...service, env, ports: service.ports.map((port) => interpolate(port, scope)) };
    }),
    onlyDeclared: needs.onlyDeclared,
    settings: [
      passed,
      needs.env,
      ...ci.map(({ values }) => values),
      ...byPrecedence(sources).map((source) => expandSource(source, sources)),
    ],
    hints: containers,
    commands: needs.prepare.map(({ command }) => command),
  });

  const shown = sources.map((source) => pointAtServices(source, sources, plan, place));
  const variables: Values = {
    ...lastResorts(containers, sources, plan),
    ...Object.assign(
      {},
      ...byPrecedence(shown)
        .map((source) => exportsOf(source, shown, plan))
        .reverse(),
    ),
  };
  for (const { folder, values } of ci) {
    for (const [key, value] of Object.entries(forServices(values, plan))) {
      const elsewhere = [...shown.map(({ file, values }) => ({ folder: path.posix.dirname(file), values })), ...ci];
      // A file above a folder is that folder's too, and CI's variables beat it there as well.
      const isApart = (other: string): boolean => other !== "." && !isWithin(folder, other);
      const isDisputed = elsewhere.some(
        (other) => isApart(other.folder) && ![undefined, values[key], value].includes(other.values[key]),
      );
      // Every folder gets the same variables, so a value that is for one alone goes into that one's file.
      const own = shown.find(({ file, form }) => form === "given" && file === path.posix.join(folder, ".env"));
      if (isDisputed && own) own.values[key] = value;
      if (isDisputed) delete variables[key];
      else variables[key] = value;
    }
  }

  const services = await provideServices(plan.ours, place);
  const defaults = mapValues(services.variables, (value, key) => (isSet(key, sources) ? undefined : value));
  const detected = mapValues({ ...defaults, ...variables }, (value, key) => (ofTools.test(key) ? undefined : value));
  const configured = { ...needs.env, ...redirect(needs.env, plan) };
  const hasDatabase = ({ kind }: Pick<Service, "kind">): boolean => kinds[kind].hasSchema;
  const isOurs = plan.ours.some((service) => hasDatabase(service) && service.program);
  // What `passEnv` names is not pointed at ours, so on this machine's network it leads to the user's database.
  const ofUser = [...plan.users, ...(place.ownNetwork ? [] : findAddresses(passed, plan.known).filter(isPlaced))];
  const isLost = ofUser.some(hasDatabase) || (!isOurs && plan.ours.some(hasDatabase));
  return {
    ...services,
    files: Object.fromEntries(
      shown.flatMap((source) => (source.form === "given" ? [[source.file, textOf(source)]] : [])),
    ),
    variables: mapValues({ ...detected, ...configured }, (value, key) => (key in passed ? undefined : value)),
    prepare: isLost ? [] : needs.prepare.filter((step) => isOurs || !step.detected),
  };
}

interface Shown extends SettingsSource {
  /** The values that now lead to our services. */
  redirected: Values;
}

function pointAtServices(source: SettingsSource, all: SettingsSource[], plan: Plan, place: Place): Shown {
  const expanded = expandSource(source, all);
  const redirected = redirect(expanded, plan);
  const isOptional = source.origin === "example" && plan.ours.length === 0;
  const values = mapValues({ ...source.values, ...redirected }, (value, key) =>
    isOptional && foreignKey.test(key) ? undefined : value,
  );
  const allowed = findAddresses(expanded, plan.known).filter(plan.isAllowed);
  if (source.origin === "stand-in" && allowed.length > 0) {
    // The user's own service takes only its real password.
    const real = parseEnv(source.original);
    const keys = allowed.flatMap((address) => address.keys).filter((key) => real[key] !== values[key]);
    if (!place.byModel) for (const key of keys) values[key] = real[key] ?? "";
    else if (keys.length > 0)
      place.onNotice?.(`A model's code gets a made-up ${keys[0]}. To pass yours, add --allow-read ${source.file}.`);
  }
  return { ...source, values, redirected };
}

function redirect(values: Values, plan: Plan): Values {
  const changes = findAddresses(values, plan.known).map((address) => plan.redirect(address));
  return mapValues(Object.assign({}, ...changes), (value, key) => (value === values[key] ? undefined : value));
}

/** Variables that are not the user's must not lead away from a service that is. */
function forServices(values: Values, plan: Plan): Values {
  const isStray = (address: Address): boolean =>
    plan.users.some(({ kind }) => kind === address.kind) && !plan.isAllowed(address);
  const stray = findAddresses(values, plan.known).flatMap((address) => (isStray(address) ? address.keys : []));
  return mapValues({ ...values, ...redirect(values, plan) }, (value, key) => (stray.includes(key) ? undefined : value));
}

/** The addresses that the project's containers are given, where no file says otherwise. */
function lastResorts(containers: Values[], sources: SettingsSource[], plan: Plan): Values {
  const isRunning = ({ kind }: Address): boolean => plan.ours.some((one) => one.kind === kind && one.program);
  const addressesOf = (values: Values): Values => {
    const keys = findAddresses(values, plan.known).flatMap((address) => (isRunning(address) ? address.keys : []));
    const all = forServices(values, plan);
    return mapValues(all, (value, key) => (value && keys.includes(key) && !isSet(key, sources) ? value : undefined));
  };
  return Object.assign({}, ...containers.map(addressesOf).reverse());
}

/** A variable beats every file, so it is exported only where no file differs, or no file of ours can say it. */
function exportsOf(source: Shown, all: Shown[], plan: Plan): Values {
  const agreed = mapValues(source.exported ? expandSource(source, all) : {}, (value, key) => {
    const differs = byPrecedence(all).some(({ values }) => key in values && values[key] !== source.values[key]);
    // A test runner sets NODE_ENV only where it is not set.
    return differs || key === "NODE_ENV" || value.includes("$(") ? undefined : value;
  });
  return { ...forServices(agreed, plan), ...(source.form === "given" ? {} : source.redirected) };
}

/** Those that tests may read, the most specific first. */
function byPrecedence<Source extends SettingsSource>(sources: Source[]): Source[] {
  const rank = ({ file }: Source): number => (/test[^/]*$/.test(file) ? 0 : /local[^/]*$/.test(file) ? 1 : 2);
  return sources.filter(({ file }) => isForTests(file)).sort((a, b) => rank(a) - rank(b));
}

function textOf({ values, original, origin }: SettingsSource): string {
  const isSame = JSON.stringify(values) === JSON.stringify(parseEnv(original));
  return isSame && origin !== "stand-in" ? original : formatEnv(values, original);
}

const scopeOf = (folder: string, sources: SettingsSource[]): Values =>
  sources.find(({ file }) => file === path.posix.join(folder, ".env"))?.values ?? {};

const expand = (values: Values, scope: Values): Values => mapValues(values, (value) => interpolate(value, scope));

const expandSource = ({ file, values }: SettingsSource, all: SettingsSource[]): Values =>
  expand(values, { ...scopeOf(path.posix.dirname(file), all), ...values });

const isSet = (key: string, sources: SettingsSource[]): boolean =>
  byPrecedence(sources).some(({ values }) => key in values);
