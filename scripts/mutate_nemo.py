"""Change NeMo's filters and modifiers in one place at a time, and list what parity lets pass.

Usage: python scripts/mutate_nemo.py [NAME...], where a NAME is a class, function or table of
NeMo's. A survivor is either a gap in the cases or a change with no effect, so read each.

To be quick, NeMo runs in this process and is compared with our methods alone, on the cases of the
changed class, until the first difference. Those comparisons are part of a default certification,
so what is caught here is caught there.
"""

import ast
import contextlib
import copy
import itertools
import math
import os
import re
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from parity.cases import CASES, Case
from parity.compare import Comparison, Trial
from parity.divergences import DIVERGENCES
from parity.examination import Effort
from parity.interfaces import our_class
from parity.outcomes import Raised, Subject, attempt, same
from parity.reference import Reference, child, loader
from parity.trials import SHORT, Trials

_METHODS = {"score_document", "keep_document", "modify_document"}
_SOURCES = ("filters/*/**/*.py", "modifiers/*/*.py", "utils/constants.py", "utils/text_utils.py")
# Code that downloads, warns or builds a message cannot change a result.
_NO_RESULT = re.compile(
    r"def (model_check_or_download|_download_histograms)|msg = |warnings\.warn|print\("
    r"|self\._name = |super\(\)|if not os\.path\.isdir|['\"]"
)
_PAIRS: list[tuple[object, object]] = [
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn)),
    *((ast.Is, ast.IsNot), (ast.Add, ast.Sub), (ast.And, ast.Or), ("max", "min"), ("any", "all")),
    *(("startswith", "endswith"), ("find", "rfind"), ("isalpha", "isalnum"), ("search", "match")),
]
_SWAPS = dict([*_PAIRS, *((other, one) for one, other in _PAIRS)])
_WEAKER = {"strip": ("lstrip", "rstrip", "__str__"), "lower": ("casefold", "__str__")}
_WEAKER["casefold"] = ("__str__",)


class _ThisProcess(Reference):
    def __init__(self) -> None:
        self.seed = "random"

    def start(self, function: Callable[..., Any], *args: Any) -> Callable[[], Any]:
        return partial(function, *args)


class _Judge:
    """Compares a case with the NeMo now on disk. Most mutants share documents and our answers."""

    def __init__(self, case: Case, scratch: Path) -> None:
        self.case = case
        self.scratch = scratch
        self.made: dict[str, tuple[Subject, Iterator[tuple[Trial, child.Answers]]]] = {}

    def differs(self) -> bool:
        kind = self.case.kind
        parameters, constants = child.describe(kind)
        if list(parameters.items()) != list(child.parameters(our_class(kind)).items()):
            return True
        key = repr(replace(constants, numbers=sorted(n for n in constants.lengths if n > SHORT)))
        if key not in self.made:
            trials = Trials.of(
                self.case, parameters, constants, Effort.examples, Effort.seed, self.scratch
            )
            self.made = dict(itertools.islice(self.made.items(), 4))
            self.made[key] = trials.subjects[0], itertools.tee(_answered(trials), 1)[0]
        subject, answered = self.made[key]
        own = (d for d in DIVERGENCES if d.kinds and kind in d.kinds)
        if not all(attempt(d.holds, _ThisProcess(), subject) is True for d in own):
            return True
        return not all(_agrees(trial, ours) for trial, ours in copy.copy(answered))


def _answered(trials: Trials) -> Iterator[tuple[Trial, child.Answers]]:
    """Each trial of a certification, with the answers of our methods."""

    def ours(trial: Trial) -> tuple[Trial, child.Answers]:
        return trial, child.answer_of_class(
            our_class(trial.subject.kind), trial.subject, trial.texts
        )

    for _, batch in trials.generated():
        results = []
        for trial, answers in map(ours, batch):
            results.append(Comparison(trial, answers.values))
            yield trial, answers
        yield from map(ours, trials.at_thresholds(results))


def _agrees(trial: Trial, ours: child.Answers) -> bool:
    (theirs,) = child.answer([(trial.subject, trial.texts)])
    through = set(trial.through or _METHODS)
    if through & _METHODS - {"keep_document"} and not same(theirs.values, ours.values):
        return False
    return "keep_document" not in through or same(theirs.keeps, ours.keeps)


def main(names: list[str]) -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"
    warnings.simplefilter("ignore")
    spec = find_spec(loader.PACKAGE)
    assert spec
    assert spec.origin
    caught = survived = 0
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, loader.PACKAGE)
        shutil.copytree(Path(spec.origin).parent, root, ignore=shutil.ignore_patterns("*.pyc"))
        sys.path.insert(0, folder)
        loader.install()
        files = [f for glob in _SOURCES for f in sorted((root / "stages/text").glob(glob))]
        trees = {file: ast.parse(file.read_bytes()) for file in files if file.stem != "__init__"}
        definitions = {_name(node): node for tree in trees.values() for node in tree.body}
        for file, tree in trees.items():
            for name in filter(None, map(_name, tree.body)):
                cases = _cases(name, definitions) if name in (names or [name]) else []
                if not (judges := [_Judge(case, Path(folder)) for case in cases]):
                    continue
                if _is_caught(file, tree, judges):
                    sys.exit(f"{name} differs from ours before any change")
                for change in _mutate(definitions[name]):
                    if _is_caught(file, tree, judges):
                        caught += 1
                    else:
                        survived += 1
                        print(f"  survived: {change}")
                file.write_text(ast.unparse(tree), encoding="utf-8")
                counts = f"{caught} caught, {survived} survived"
                print(f"after {name}: {counts}, {time.process_time():.0f} s of CPU", flush=True)


def _is_caught(file: Path, tree: ast.Module, judges: list[_Judge]) -> bool:
    file.write_text(ast.unparse(tree), encoding="utf-8")
    for module in [name for name in sys.modules if name.startswith(f"{loader.PACKAGE}.")]:
        del sys.modules[module]
    with contextlib.redirect_stdout(None):  # some of NeMo's filters print
        # A change that breaks the import leaves no verdict, which is no pass either.
        if isinstance(attempt(loader.load, judges[0].case.kind), Raised):
            return True
        return any(judge.differs() for judge in judges)


def _name(node: ast.stmt) -> str:
    return (
        ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", "")
    )


def _cases(name: str, definitions: dict[str, ast.stmt]) -> list[Case]:
    """The first cases whose classes use `name`. More would only repeat them."""
    users = {name}
    while new := {
        user
        for user, node in definitions.items()
        if user not in users and any(getattr(n, "id", None) in users for n in ast.walk(node))
    }:
        users |= new
    found = [case for case in CASES if case.kind in users]
    if name == "get_word_splitter":
        return [case for case in found if case.name == "mean_word_length"]
    spaced = [case for case in found if not case.part][: 1 if name[0].isupper() else 2]
    # jieba gives white space as words, so stripping matters there, and MeCab raises errors.
    return spaced + [case for case in found if case.part and case.kind == name]


def _mutate(node: ast.AST) -> Iterator[str]:
    """Make each change below `node` in turn, and undo it after the caller has tried it."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "bases", "targets"):
            continue
        items = value if isinstance(value, list) else [value]
        for index, item in enumerate(items):
            if not isinstance(
                item,
                ast.expr
                | ast.stmt
                | ast.arguments
                | ast.comprehension
                | ast.keyword
                | ast.ExceptHandler,
            ):
                continue
            if isinstance(item, ast.stmt) and _NO_RESULT.match(ast.unparse(item)):
                continue
            for mutant in (*_variants(item), item):
                items[index] = ast.fix_missing_locations(ast.copy_location(mutant, item))
                setattr(node, field, items if isinstance(value, list) else mutant)
                if mutant is not item:
                    yield f"line {getattr(item, 'lineno', 0)}: {_difference(item, mutant)}"
            yield from _mutate(item)


def _difference(before: ast.AST, after: ast.AST) -> str:
    old, new = ast.unparse(before), ast.unparse(after)
    shared = next(
        (i for i, pair in enumerate(zip(old, new, strict=False)) if len(set(pair)) > 1), 0
    )
    start = max(shared - 25, 0)
    return f"{old[start : start + 70]!r} -> {new[start : start + 70]!r}"


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(math.nextafter(value, math.inf) if value != 0.5 else 0.51)
            yield ast.Constant(math.nextafter(value, -math.inf))
        case ast.Constant(value=str(value)):
            yield from map(ast.Constant, _strings(value))
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                yield _with(node, ops=[*ops[:index], _swapped(op), *ops[index + 1 :]])
        case ast.BinOp(left, ast.Div(), right):  # moves the last bit
            yield ast.BinOp(left, ast.Mult(), ast.BinOp(ast.Constant(1), ast.Div(), right))
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in _SWAPS:
            yield _with(node, op=_swapped(op))
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.Attribute(attr=name) if name in _WEAKER or name in _SWAPS:
            yield from (_with(node, attr=other) for other in _WEAKER.get(name) or [_SWAPS[name]])
        case ast.Name(id=name) if name in _SWAPS:
            yield _with(node, id=_SWAPS[name])
        case ast.Name(id="set"):  # another tie-break, and repeats no longer merged
            yield from (ast.parse(other).body[0].value for other in ("dict.fromkeys", "list"))  # type: ignore[attr-defined]
        case ast.List(elts) | ast.Set(elts) | ast.Tuple(elts) if len(elts) > 1:
            yield from (_with(node, elts=elts[:i] + elts[i + 1 :]) for i in range(len(elts)))
            if all(isinstance(each, ast.Constant | ast.Call) for each in elts):
                yield from (_with(node, elts=[*elts, ast.Constant(new)]) for new in ("➤", "zq jx"))
        case ast.Break():
            yield ast.Pass()
        case ast.FunctionDef("score_document" | "modify_document", arguments, body):
            text = arguments.args[1].arg
            yield _with(node, body=[*ast.parse(f"{text} = {text}[:150_000]").body, *body])
            if node.name == "score_document":
                handler = ast.ExceptHandler(None, None, ast.parse("return 0.0").body)
                yield _with(node, body=[ast.Try(body, [handler], [], [])])


def _swapped(op: ast.AST) -> object:
    return _SWAPS[type(op)]()  # type: ignore[operator]


def _strings(value: str) -> list[str]:
    if not re.search(r"\\|\[a-z|\+$", value):
        return [f"{value}~"]
    # A pattern: each character left out, and each end of a range moved outwards by one.
    found = [value[:i] + value[i + 1 :] for i in range(len(value))]
    for match in re.finditer(r"(\w)-(\w)", value):
        low, high = (re.escape(chr(ord(match[i]) + step)) for i, step in ((1, -1), (2, 1)))
        for wider in (f"{low}-{match[2]}", f"{match[1]}-{high}"):
            found.append(value[: match.start()] + wider + value[match.end() :])
    return [pattern for pattern in dict.fromkeys(found) if _compiles(pattern)]


def _compiles(pattern: str) -> bool:
    try:
        re.compile(pattern)
    except re.error:
        return False
    return True


if __name__ == "__main__":
    main(sys.argv[1:])
