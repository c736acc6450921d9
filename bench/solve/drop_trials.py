"""Copies a solution from stdin to stdout without the model's own trials of it, so that only its definitions are scored."""

import ast
import sys


def is_trial(statement):
    if isinstance(statement, ast.FunctionDef):
        return statement.name.startswith("test")
    return isinstance(statement, (ast.Assert, ast.Expr, ast.For, ast.While))


source = sys.stdin.read()
try:
    source = "\n".join(ast.unparse(statement) for statement in ast.parse(source).body if not is_trial(statement))
except SyntaxError:
    pass  # It fails its checks as it is.
print(source)
