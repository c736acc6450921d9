import { plainLine } from "../../formats/plain-text.js";
import { dropReasoning } from "./drop-reasoning.js";
import { type Problem, unclosedFence } from "./reading.js";
import { scanFences } from "./scan-fences.js";

type Json = { value: unknown } | Problem;

const maxCandidates = 200;

function parse(text: string): Json {
  try {
    return { value: JSON.parse(text) };
  } catch (thrown) {
    const reason = plainLine(thrown instanceof Error ? thrown.message : "", 160);
    return { problem: `Send one valid JSON value, with double quotes and no comments or trailing commas (${reason}).` };
  }
}

/** The outermost spans that start as a JSON object or array does. One that never closes runs to the end. */
function bracketedSpans(text: string): string[] {
  const spans: string[] = [];
  const opening = /\{\s*(?:["'}/]|\w+:)|(?<![\w\]])\[\s*(?:["{[\]\d-]|true|false|null)/g;
  for (let match = opening.exec(text); match && spans.length < maxCandidates; match = opening.exec(text)) {
    let end = match.index;
    let depth = 0;
    let quoted = false;
    do {
      const character = text.charAt(end++);
      if (character === '"') quoted = !quoted;
      else if (quoted) end += character === "\\" ? 1 : 0;
      else if (character === "{" || character === "[") depth++;
      else if (character === "}" || character === "]") depth--;
    } while (depth > 0 && end < text.length);
    spans.push(text.slice(match.index, end));
    opening.lastIndex = end;
  }
  return spans;
}

/** Finds the JSON in a reply. Nothing is repaired, and a part of a broken value is never taken for the whole. */
export function readJsonReply(text: string): Json {
  const plain = parse(text);
  if ("value" in plain) return plain;
  const answer = dropReasoning(text);
  if ("problem" in answer) return answer;
  const whole = parse(answer.content);
  if ("value" in whole) return whole;

  const { blocks, unclosed } = scanFences(answer.content);
  if (unclosed) return unclosedFence;
  const tagged = blocks.filter(({ tag }) => tag.startsWith("json"));
  const fenced = tagged.length > 0 ? tagged : blocks.filter(({ tag, body }) => tag === "" && /^\s*[[{]/.test(body));
  const candidates = fenced.length > 0 ? fenced.map(({ body }) => body.trim()) : bracketedSpans(answer.content);
  const [longest, second] = [...new Set(candidates)].sort((a, b) => b.length - a.length);
  if (longest === undefined)
    return { problem: "Your reply has no JSON in it, so send one JSON value and nothing else." };
  // A much shorter value is an aside, such as a citation or a sample of one field.
  if (second !== undefined && second.length * 2 > longest.length) {
    return { problem: "Your reply has several JSON values, so send exactly one and nothing else." };
  }
  return parse(longest);
}
