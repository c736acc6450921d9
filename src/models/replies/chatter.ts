const opening =
  /^(?:(?:sure|certainly|of course|okay|ok|absolutely|alright|got it|understood)(?:[,.!]|$)|(?:here(?:['’]s| is| are)|below is|the following is) (?:the|your|an?|my) (?:\S+ ){0,3}?\W?(?:file|code|contents?|version|implementation|script|document|readme|changes?|json|ya?ml|config\w*|[\w/-]+\.\w+)\b|here (?:you go|it is)\b|i(?:['’]ve| have)? (?:updated|added|created|changed|written|made|rewritten)\b)/i;
const closing =
  /^(?:(?:i )?hope (?:this|that|it) helps|let me know (?:if|whether)|would you like me to|is there anything else|do you want me to)\b/i;
const refusal =
  /^(?:(?:i['’]m|i am) (?:\w+ )?(?:sorry|afraid|unable|not able)|sorry[,.]|i apologi[sz]e|as an ai\b|(?:unfortunately,? )?i (?:can(?:not|['’]t| not)|won['’]t|will not|would rather not|do(?: not|n['’]t) (?:have|see)|need more)|(?:could|can) you (?:please )?(?:provide|share|clarify|paste|show)|please (?:provide|share|paste|clarify) (?:the|more|me))/i;

/** A line that speaks to the person who asked. It is narrow enough to use on documents. */
export function isChatter(line: string): boolean {
  const start = line.slice(0, 200);
  return opening.test(start) || closing.test(start);
}

export function isSignOff(line: string): boolean {
  return closing.test(line);
}

/** A sentence at the margin, which source code does not have. */
export function isSentence(line: string): boolean {
  if (isChatter(line)) return true;
  return line.length < 1000 && /^[A-Z][a-z'’]*,? [a-z`][^\s=]* [^=]/.test(line) && /[.!?:]$/.test(line.trimEnd());
}

/** A short reply that declines or asks a question back. */
export function isRefusal(text: string): boolean {
  return text.length < 1000 && refusal.test(text.trimStart());
}

export function looksLikeCode(line: string): boolean {
  return (
    !isSentence(line) &&
    /^#!|^(?:import|from|export|package|def|class|use) |^"""|^\/\*|^[^#*`>].*[=;{(]/.test(line.slice(0, 300))
  );
}
