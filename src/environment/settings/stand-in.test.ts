import { createPublicKey, generateKeyPairSync, sign, verify } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createStandIn } from "./stand-in.js";

const standIn = (value: string, key: string) => createStandIn("/project")(value, key);

test.each([
  ["PAGE_SIZE", "25"],
  ["JWT_ALGORITHM", "HS256"],
  ["ACCESS_TOKEN_EXPIRE_MINUTES", "60"],
  ["AUTH", "false"],
  ["CACHE_BYPASS", "admin"],
  ["PRIVATE_KEY_PATH", "./keys/private.pem"],
  ["API_URL", "http://localhost:8080/api/v1?page=2"],
  ["DJANGO_SETTINGS_MODULE", "config.django.local_settings"],
  ["MODEL", "claude-3-5-sonnet-20241022"],
  ["DB_PASSWORD", "$POSTGRES_PASSWORD"],
])("%s=%s is plain, and kept", (key, value) => expect(standIn(value, key)).toBe(value));

test.each([
  ["DB_PASSWORD", "", "correct-horse", ""],
  ["DBPASS", "", "correct-horse", ""],
  ["jwtKey", "", "correct-horse", ""],
  ["ADMIN_PASSWORD", "", "$uper_secret", ""],
  ["AUTH_HEADER", "Bearer ", "letmein", ""],
  ["PIN", "", "482913", ""],
  ["STRIPE", "sk_test_", "abcdefghijklmnop", ""],
  ["WHATEVER", "", "x7Kp2mQ9zL4w", ""],
  ["BROKER", "amqp://guest:", "p@ss/word", "@mq:5672/"],
  ["SENTRY_DSN", "https://", "publickey", "@sentry.invalid/4"],
  ["ALERTS", "https://hooks.invalid/services/", "a8Fk20dLq93Zx7Bn", ""],
  ["MAPS", "https://maps.invalid/?zoom=2&api_key=", "letmein", ""],
  ["DSN", "host=db password=", "letmein", " dbname=shop"],
  ["DSN", "root:", "letmein", "@tcp(db:3306)/shop"],
  ["ACCOUNT", '{"client_secret": "', "letmein", '"}'],
])("%s=%s%s%s loses its secret, and nothing else", (key, before, secret, after) => {
  const shown = standIn(before + secret + after, key);
  const madeUp = shown.slice(before.length, before.length + secret.length);
  expect(shown).toBe(before + madeUp + after);
  expect(madeUp).not.toBe(secret);
});

test("a made-up secret has the real one's shape, and does not depend on its content", () => {
  const bytes = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((all) => Buffer.from([0xaf, ...all.slice(1)]));
  const property = fc.property(bytes, bytes, fc.uuid(), (one, other, uuid) => {
    expect(standIn(one.toString("hex"), "KEY")).toMatch(/^[\da-f]{64}$/);
    expect(standIn(uuid, "KEY")).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/);
    const shown = standIn(one.toString("base64"), "KEY");
    expect(Buffer.from(shown, "base64").toString("base64")).toBe(shown);
    expect(shown).toBe(standIn(other.toString("base64"), "KEY"));
  });
  fc.assert(property, { seed: 1 });
});

test("a secret that two settings share is still shared", () => {
  const shared = createStandIn("/project");
  expect(shared("open-sesame", "JWT_SECRET")).toBe(shared("open-sesame", "WEB_SESSION_KEY"));
});

test("a pair of keys becomes another pair of that type", () => {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  const secret = standIn(String(privateKey.export({ type: "sec1", format: "pem" })), "SIGNER");
  const shown = createPublicKey(standIn(String(publicKey.export({ type: "spki", format: "pem" })), "PUBLIC_KEY"));
  const text = Buffer.from("a claim");
  const signature = sign("sha256", text, secret);
  expect([shown.asymmetricKeyType, verify("sha256", text, shown, signature)]).toEqual(["ec", true]);
  expect(verify("sha256", text, publicKey, signature)).toBe(false);
});
