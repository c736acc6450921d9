import { type ParseErrorCode, printParseErrorCode } from "jsonc-parser";

type Explanation = [message: string, fix: string];

const cutShort = "close it; the file may have been cut short";
const byCode: Partial<Record<ReturnType<typeof printParseErrorCode>, Explanation>> = {
  CommaExpected: ["a comma is missing before this", "add the comma"],
  ColonExpected: ["a colon is missing after the key", "add the colon"],
  PropertyNameExpected: ["a key is missing", "write a key in double quotes, or remove the stray comma"],
  ValueExpected: ["a value is missing", "write a value, or remove the stray comma"],
  CloseBraceExpected: ["an object has no closing }", cutShort],
  CloseBracketExpected: ["a list has no closing ]", cutShort],
  UnexpectedEndOfComment: ["a comment has no closing */", cutShort],
  UnexpectedEndOfString: ["a string has no closing quote on its line", "close it, and write a line break as \\n"],
  EndOfFileExpected: ["there is more text after the document", "remove it, or the bracket that closes too early"],
  InvalidEscapeCharacter: ["a string has a backslash that starts no escape", "write \\\\, or / in a path"],
  InvalidUnicode: ["a string has \\u without four hex digits", "write \\\\, or / in a path"],
  InvalidCharacter: ["a string holds a raw tab or control character", "write a tab as \\t"],
};

/** What editors, chats and merges leave in a file, known by how the offending text starts. */
const byText: [RegExp, Explanation][] = [
  [/^[“”„‘’]/, ["curly quotes are not JSON", 'use straight double quotes (")']],
  [/^'/, ["single quotes are not JSON", 'use double quotes (")']],
  [/^```/, ["a Markdown code fence is not JSON", "remove the ``` lines"]],
  [/^(<{7}|={7}|>{7})/, ["a merge conflict is unresolved", "resolve it, and remove its markers"]],
  [/^#/, ["# does not start a comment in JSON", "use //"]],
  [/^(True|False|None)\b/, ["Python's True, False and None are not JSON", "write true, false or null"]],
  [/^.?\0/s, ["the file holds NUL bytes, as UTF-16 does", "save it as UTF-8"]],
  [/^[\p{Zs}\p{Cf}]/u, ["an invisible character or no-break space is not JSON", "retype it as a plain space"]],
];

export function explainSyntax(code: ParseErrorCode, text: string, offset: number): Explanation {
  if (text.trim() === "") return ["the file is empty", "write a JSON document in it, or remove it"];
  const rest = text.slice(offset, offset + 20);
  if (rest === "") return ["the file ends before the document does", "close it; the file may have been cut short"];
  return (
    byText.find(([start]) => start.test(rest))?.[1] ??
    byCode[printParseErrorCode(code)] ?? [
      `${JSON.stringify(rest.split(/[\s,:]/)[0])} is not JSON`,
      "put keys and text in double quotes",
    ]
  );
}
