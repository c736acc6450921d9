const testFolders = new Set(["test", "tests", "__tests__", "__mocks__", "__snapshots__", "__fixtures__", "testdata"]);

const testNames = [
  /[.\-_]test\.[cm]?[jt]sx?$/,
  /\.spec\.[cm]?[jt]sx?$/,
  /^test(-.*)?\.[cm]?[jt]sx?$/,
  /^(test_.*|tests?|conftest)\.py$/,
  /_test\.(py|go)$/,
  /(^|_)tests?\.rs$/,
  /_(spec|test)\.rb$/,
  /\.snap(shot)?$/,
];

/** Whether a project-relative path is a test, or a helper, fixture or snapshot in a test folder. */
export function isTestFile(path: string): boolean {
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  return folders.some((folder) => testFolders.has(folder)) || testNames.some((pattern) => pattern.test(name));
}
