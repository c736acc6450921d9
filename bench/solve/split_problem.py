"""Reads problems in HumanEval's format on stdin, and prints each with its checks dealt into two test files."""

import ast
import json
import re
import sys
import textwrap


def calls_candidate(statement):
    return any(isinstance(node, ast.Name) and node.id == "candidate" for node in ast.walk(statement))


def body_of(statements, name):
    source = "".join(f"{ast.unparse(statement)}\n" for statement in statements)
    return textwrap.indent(re.sub(r"\bcandidate\b", name, source), "    ")


def split(problem):
    """A check is a statement of `check` that asserts something of the candidate. Other statements set checks up."""
    try:
        module = ast.parse(problem["test"])
        check = next(node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "check")
    except SyntaxError as fault:
        sys.exit(f"the test of {problem['task_id']} is not Python: {fault.msg}, on its line {fault.lineno}")
    except StopIteration:
        sys.exit(f"the test of {problem['task_id']} defines no check(candidate)")
    header = ["from solution import *", *(ast.unparse(node) for node in module.body if node is not check)]
    setup, tests = [], []
    for statement in check.body:
        asserts = any(isinstance(node, ast.Assert) for node in ast.walk(statement))
        if asserts and any(map(calls_candidate, [*setup, statement])):
            tests.append(body_of([*setup, statement], problem["entry_point"]))
        elif not isinstance(statement, ast.Assert):
            setup.append(statement)

    def file_of(bodies):
        return "\n\n".join(["\n".join(header) + "\n", *(f"def test_{n}():\n{body}" for n, body in enumerate(bodies, 1))])

    return {**problem, "checks": len(tests), "visible": file_of(tests[0::2]), "hidden": file_of(tests[1::2])}


json.dump([split(json.loads(line)) for line in sys.stdin if line.strip()], sys.stdout)
