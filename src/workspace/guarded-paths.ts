/** Both lists ignore case, as the file systems of macOS and Windows do. */
const secrets = [
  /(^|\/)(\.env(rc|[._-][^/]*)?|[^/]+\.env|\.flaskenv|\.dev\.vars)$/i,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/i,
  /\.(pem|key|p12|pfx|jks|keystore|ppk|tfvars|tfstate)$/i,
  /(^|\/)\.(netrc|npmrc|pypirc|pgpass|git-credentials|htpasswd)$/i,
  /(^|\/)(credentials|secrets?)\.(json|ya?ml|toml)$/i,
  /(^|\/)\.(git|ssh|aws|gnupg|kube|docker)\//i,
  /^\.rstack\/runs\/[^/]+\/blobs\//i,
];
const secretTemplate = /[._-](example|sample|template|dist|defaults)$/i;

/** What decides how work is judged, or makes git or an agent run a command. */
const protectedPaths = [
  /(^|\/)\.git(\/|$)/i,
  /^\.(rstack|husky|githooks)(\/|$)/i,
  /^\.bober\/(specs|contracts|plans)(\/|$)/i,
  /^(specproof\.ya?ml|bober\.config\.json)$/i,
  /(^|\/)\.(claude|codex|cursor|gemini|opencode|agents)(\/|$)/i,
  /(^|\/)(\.mcp\.json|opencode\.jsonc?|\.vscode\/(mcp|settings|tasks)\.json)$/i,
  /^\.github\/hooks\//i,
];

/** Whether a project-relative path is of a kind that usually holds keys or passwords. */
export function isSecret(file: string): boolean {
  return !secretTemplate.test(file) && secrets.some((pattern) => pattern.test(file));
}

/** Whether a project-relative path is one that no plan may write. */
export function isProtected(file: string): boolean {
  return protectedPaths.some((pattern) => pattern.test(file));
}
