import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import * as z from "zod";
import type { ModelRequest } from "../model.js";

/** A chat model on a server. What the server does not say is left out. */
export interface ServedModel {
  name: string;
  /** Other names that the server takes for it. */
  aliases?: string[];
  loaded?: boolean;
  /** The window that it was loaded with, never the largest that it could have. */
  contextTokens?: number;
  slots?: number;
  parameters?: number;
  takesPictures?: boolean;
  /** The window to ask for when it has less, and the user names none. */
  wantedTokens?: number;
}

/** A document from the server's own API, or undefined when it has none there. With a body, it is a POST. */
export type AskServer = (path: string, body?: object) => Promise<unknown>;

/** Sends a document to the server's own API. Throws an HttpError for any status but success. */
export type PostToServer = (path: string, body: object, signal: AbortSignal | undefined) => Promise<Response>;

/** Resolves once the server has accepted a request. */
export type Chat = (request: ModelRequest) => Promise<AsyncIterable<LanguageModelV3StreamPart>>;

/** All that is particular to one make of server. A new one is one more entry in `serverKinds`. */
export interface ServerKind {
  name: string;
  /** Whether requests in flight draw on one window together. */
  sharesWindow: boolean;
  /** Whether its one model serves a request whatever name that gives. */
  answersToAnyName?: boolean;
  /** Its chat models, or undefined when the server is of another kind. `listed` is its OpenAI-style list. */
  inspect(ask: AskServer, listed: ServedModel[]): Promise<ServedModel[] | undefined>;
  /** What takes a request for each model, and so is asked only of the chosen one. It loads nothing. */
  describe?(ask: AskServer, name: string): Promise<Pick<ServedModel, "takesPictures" | "wantedTokens">>;
  /** Loads a model, so that `inspect` can tell its window. */
  load?(ask: AskServer, name: string, contextTokens: number | undefined): Promise<unknown>;
  /** Whether loading a loaded model changes its window, rather than starting a second copy. */
  reloads?: boolean;
  /** Its own chat API, where the OpenAI-style one will not do. */
  chat?(post: PostToServer, model: ServedModel): Chat;
  /** The flaw of a reply with nothing in it, where the server means something by that. */
  emptyReply?: string;
  /** How its user gets a larger window. */
  widen: string;
}

const units: Record<string, number> = { K: 1e3, M: 1e6, B: 1e9, T: 1e12 };

/** A model's size as servers label it: `360M`, `1.7B`, `26B-A4B`. Any other label, such as `8x7B`, says nothing. */
export const parameterCount = z
  .string()
  .transform((label) => {
    const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([KMBT])\b/.exec(label) ?? [];
    return Number(digits) * (units[unit] ?? 0) || undefined;
  })
  .optional()
  .catch(undefined);
