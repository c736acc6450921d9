import { isCollection, isMap, isNode, isScalar, parseDocument, stringify } from "yaml";

type Addition = string | string[] | Record<string, unknown>;

/** Adds a top-level key, or more entries under one. Every other line stays as it is. */
export function addToYaml(saved: string, key: string, addition: Addition): string {
  const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = saved.slice(bom.length).replaceAll("\r\n", "\n");
  const edited = add(text === "" || text.endsWith("\n") ? text : `${text}\n`, key, addition);
  return bom + (saved.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited);
}

function add(text: string, key: string, addition: Addition): string {
  const document = parseDocument(text);
  const top = document.contents;
  const pair = isMap(top) ? top.items.find((one) => isScalar(one.key) && one.key.value === key) : undefined;
  const block = (value: unknown) => stringify(value, { lineWidth: 0 });
  if (!pair && isMap(top) && top.flow) {
    document.set(key, addition);
    return document.toString({ lineWidth: 0 });
  }
  if (!pair || !isNode(pair.value)) return text + block({ [key]: addition });

  const [start, end] = pair.value.range;
  if (isCollection(pair.value) && !pair.value.flow) {
    const indent = " ".repeat(start - text.lastIndexOf("\n", start - 1) - 1);
    const at = text.indexOf("\n", end - 1) + 1;
    return text.slice(0, at) + block(addition).replace(/^(?=.)/gm, indent) + text.slice(at);
  }
  const old: unknown = pair.value.toJSON();
  const merged = Array.isArray(addition)
    ? [...[old ?? []].flat(), ...addition]
    : typeof addition === "string"
      ? addition
      : Object.assign({}, old, addition);
  return `${text.slice(0, start).trimEnd()} ${JSON.stringify(merged)}${text[end] === "#" ? " " : ""}${text.slice(end)}`;
}
