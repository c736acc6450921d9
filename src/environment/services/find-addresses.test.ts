import fc from "fast-check";
import { expect, test } from "vitest";
import { findAddresses } from "./find-addresses.js";

const forms = {
  "a URL": ({ user, host, port, database }) => ({ A: `postgresql+asyncpg://${user}:p@ss@${host}:${port}/${database}` }),
  "a URL with a query": ({ user, host, port, database }) => ({
    A: `jdbc:mysql://${host}:${port}/${database}?user=${user}`,
  }),
  "Go's form": ({ user, host, port, database }) => ({ A: `${user}:x@tcp(${host}:${port})/${database}?parseTime=true` }),
  keywords: ({ user, host, port, database }) => ({ A: `host=${host} port=${port} user=${user} dbname=${database}` }),
  "libpq's variables": ({ user, host, port, database }) => ({
    PGHOST: host,
    PGPORT: port,
    PGUSER: user,
    PGDATABASE: database,
  }),
  "general variables": ({ user, host, port, database }) => ({
    ...{ APP_DB_ENGINE: "django.db.backends.mysql", APP_DB_HOST: host, APP_DB_PORT: port },
    ...{ APP_DB_USER: user, APP_DB_NAME: database },
  }),
};

test.each(Object.entries(forms))("an address in %s is read, and can be moved", (_, write) => {
  const name = fc.stringMatching(/^[a-z][a-z\d_-]{0,10}$/);
  const port = fc.integer({ min: 1024, max: 65535 }).map(String);
  const property = fc.property(fc.record({ user: name, host: name, port, database: name }), (parts) => {
    const found = findAddresses(write(parts), []);
    expect(found).toMatchObject([parts]);
    const place = { host: "127.0.0.1", port: "40000" };
    expect({ ...write(parts), ...found[0].pointedAt(place) }).toEqual(write({ ...parts, ...place }));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  { API_URL: "https://postgres.invalid/redis", SMTP_HOST: "localhost", PGADMIN_PORT: "5050", USER: "redis" },
  { DB_CONNECTION: "sqlite", DB_HOST: "localhost" },
  { MONGO_DB_HOST: "localhost", DATABASE_URL: "file:./dev.db" },
])("%j names no service", (values) => {
  expect(findAddresses(values, [{ kind: "postgres", hosts: ["db"], ports: [] }])).toEqual([]);
});
