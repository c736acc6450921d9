import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isRecord } from "../formats/json/is-record.js";
import { isProtected } from "../workspace/guarded-paths.js";
import { pathInside } from "../workspace/project-path.js";
import type { Turn } from "./turn.js";

type Place = Pick<Turn, "folder" | "errand">;

const writingKinds = ["edit", "delete", "move"];
const lookingKinds = ["read", "search", "think", "fetch"];

/** Where tools put their places, for agents that list no `locations`. */
const placeKey = /(path|dir|directory|cwd)$/i;

export function mayTouch({ folder, errand }: Place, file: string, writing: boolean): boolean {
  const inside = pathInside(folder, file);
  if (inside === undefined || file.startsWith("~")) return false;
  return !writing || (errand === "building" && !isProtected(inside));
}

/** A call is judged by the places that it declares. What a command does once it runs cannot be seen from here. */
export function mayCall(place: Place, { kind, locations, content, rawInput }: ToolCallUpdate): boolean {
  if (place.errand === "answering" && !lookingKinds.includes(kind ?? "")) return false;
  const files = [
    ...(locations ?? []).map(({ path }) => path),
    ...(content ?? []).flatMap((item) => (item.type === "diff" ? [item.path] : [])),
    ...Object.entries(isRecord(rawInput) ? rawInput : {}).flatMap(([key, value]) =>
      placeKey.test(key) && typeof value === "string" ? [value] : [],
    ),
  ];
  const writing = writingKinds.includes(kind ?? "");
  return (files.length > 0 || !writing) && files.every((file) => mayTouch(place, file, writing));
}
