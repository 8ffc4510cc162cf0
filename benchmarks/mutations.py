"""Whether a broken rule fails a test: the share of small faults in `domain/rules/` that do.

Run as `python -m benchmarks.mutations [--domain] [FILE ...]`, such as `validity`. Each mutant is
imported in a forked process, and no file is changed. `--domain` leaves out the tests of the use
cases. A run resumes from `build/mutations.tsv`; delete that to start afresh.
"""

import ast
import copy
import os
import re
import resource
import signal
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parent.parent
LEDGER = ROOT / "build" / "mutations.tsv"
SECONDS, BYTES = 90, 4 * 2**30
"""A mutant that takes more CPU time or memory is in an endless loop, and counts as killed."""

FOLD = ["effects", "validity", "plans", "decisions", "withdrawal", "sayings", "fold_laws"]
TESTS = {
    "disposition": ["policies", *FOLD],
    "settlement": ["effects", "policies", *FOLD],
}
"""The files of `tests/domain` for a rule, likeliest first. Any other starts with its own."""
USE_CASES = ["tests/application", "-k", "not test_laws and not real_screen"]

_OPPOSITES = [
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot)),
    *((ast.In, ast.NotIn), (ast.And, ast.Or), (ast.Add, ast.Sub), ("min", "max"), ("any", "all")),
]
_OTHER = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
_NOT_CODE = ("annotation", "returns", "decorator_list", "bases", "targets", "target", "exc")


class Mutant(NamedTuple):
    """One fault: `node` of the file's tree is replaced by `new`."""

    path: Path
    tree: ast.Module
    node: ast.AST
    new: ast.AST

    def __str__(self) -> str:
        old, new = (" ".join(ast.unparse(x).split()) for x in (self.node, self.new))
        return f"{self.path.name}:{self.node.lineno}:{self.node.col_offset}  {old}  ->  {new}"

    def compiled(self) -> CodeType:
        tree = copy.deepcopy(self.tree, {id(self.node): self.new})
        return compile(ast.fix_missing_locations(tree), self.path, "exec")


def changed(node: ast.AST, **fields: object) -> ast.AST:
    return type(node)(**vars(node) | fields)


def each_left_out(node: ast.AST, field: str) -> Iterator[ast.AST]:
    items = getattr(node, field)
    return (changed(node, **{field: items[:i] + items[i + 1 :]}) for i in range(len(items)))


def faults(node: ast.AST) -> Iterator[ast.AST]:
    """The slips that could be made in writing this node."""
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                yield changed(node, ops=[*ops[:i], _OTHER[type(op)](), *ops[i + 1 :]])
        case ast.BoolOp(op=op, values=values):
            yield changed(node, op=_OTHER[type(op)]())
            yield from values if len(values) == 2 else each_left_out(node, "values")
        case ast.BinOp(op=ast.Add() | ast.Sub() as op):
            yield changed(node, op=_OTHER[type(op)]())
        case ast.BinOp(op=ast.BitOr(), left=a, right=b) | ast.IfExp(body=a, orelse=b):
            yield from (a, b)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Name(id=name) if name in _OTHER:
            yield changed(node, id=_OTHER[name])
        case ast.Tuple(elts=[ast.Attribute() | ast.Starred(), _, *_]) | ast.List(elts=[_, _, *_]):
            yield from each_left_out(node, "elts")
        case ast.Call(keywords=[_, *_]):
            yield from each_left_out(node, "keywords")
        case ast.If():
            yield changed(node, test=ast.Constant(False))
        case ast.Expr(value=ast.Call()) | ast.AugAssign():
            yield ast.Pass()


def code_in(node: ast.AST) -> Iterator[ast.AST]:
    """Its nodes, but for annotations, aliases of types and the wording of errors."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) if re.match("_?[A-Z][a-z]", name):
            return
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _NOT_CODE:
                yield from code_in(child)


def mutants(path: Path) -> list[Mutant]:
    tree = ast.parse(path.read_text("utf-8"))
    return [Mutant(path, tree, node, new) for node in code_in(tree) for new in faults(node)]


def passes(mutant: Mutant, stages: list[list[str]]) -> bool:
    """Whether every stage of tests passes, in a process that imports the mutant for the file."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status not in (0, 1, -signal.SIGXCPU):
            sys.exit(f"The tests of {mutant} were ended from outside ({status}).")
        return status == 0
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS + 5))
        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        load = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            mutated = name == f"stilltrue.domain.rules.{mutant.path.stem}"
            return mutant.compiled() if mutated else load(loader, name)

        SourceFileLoader.get_code = get_code
        options = ["-xq", "--tb=no", "-p", "no:cacheprovider"]
        os._exit(any(pytest.main([*options, *stage]) for stage in stages))
    finally:
        os._exit(2)


def stages_for(path: Path, use_cases: bool) -> list[list[str]]:
    names = dict.fromkeys(TESTS.get(path.stem, [path.stem, *FOLD]))
    own, *rest = filter(os.path.exists, (f"tests/domain/test_{name}.py" for name in names))
    return [stage for stage in ([own], rest, USE_CASES * use_cases) if stage]


def checksum(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def warm() -> None:
    """Load the libraries once. Each child then imports only the package itself."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in ("hypothesis.strategies", "stilltrue"):
        import_module(name)
    for name in [name for name in sys.modules if name.partition(".")[0] == "stilltrue"]:
        del sys.modules[name]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--domain", action="store_true")
    asked = parser.parse_args()
    os.chdir(ROOT)
    rules = {path.stem: path for path in sorted(ROOT.glob("domain/rules/[a-z]*.py"))}
    if unknown := set(asked.files) - rules.keys():
        parser.error(f"no rule is named {min(unknown)}; use {', '.join(rules)}")
    warm()
    LEDGER.parent.mkdir(exist_ok=True)
    LEDGER.touch()
    done = dict(line.split() for line in LEDGER.read_text().splitlines())
    files = [*ROOT.glob("tests/domain/*.py"), *ROOT.glob("tests/application/*.py")]
    tests = [file.read_bytes() for file in sorted(files)]
    survived = checksum(tests, asked.domain)  # A survivor is tried again when the tests change.
    killed, total = Counter[str](), Counter[str]()
    for name in asked.files or rules:
        path, source = rules[name], rules[name].read_bytes()
        stages = stages_for(path, not asked.domain)
        found = mutants(path)
        if not passes(found[0]._replace(new=found[0].node), stages):
            sys.exit(f"The tests of {name} fail with a mutant that changes nothing.")
        for mutant in found:
            key = checksum(source, str(mutant))
            if done.get(key) not in ("killed", survived):
                done[key] = survived if passes(mutant, stages) else "killed"
                with LEDGER.open("a") as ledger:
                    print(key, done[key], sep="\t", file=ledger)
            total[name] += 1
            killed[name] += done[key] == "killed"
            if done[key] != "killed":
                print("Survived:", mutant, flush=True)
    print("\n| Rule | Killed | Mutants |\n|---|---|---|")
    for name in total:
        print(f"| `{name}` | {killed[name]} | {total[name]} |")
    print(f"| All | {killed.total()} ({killed.total() / total.total():.1%}) | {total.total()} |")


if __name__ == "__main__":
    main()
