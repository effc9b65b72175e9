"""Certificates for a terminal, and as JSON, JUnit XML and Markdown."""

import json
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any
from xml.etree import ElementTree

from rich.console import Console
from rich.table import Table

from parity.certificate import Certificate, Mismatch, Result

FORMAT_VERSION = 1

_COLOURS = {"pass": "green", "FAIL": "bold red"}


def show(certificate: Certificate, console: Console) -> None:
    table = Table(title=f"NeMo Curator {certificate.nemo}", box=None)
    table.add_column("name", no_wrap=True)
    for heading in ("compared", "known", "mismatches"):
        table.add_column(heading, justify="right")
    table.add_column("result")
    for case in certificate.cases:
        counts = (case.compared, case.divergences.total(), case.mismatches)
        style = _COLOURS.get(case.status, "yellow")
        table.add_row(case.name, *(f"{n:,}" for n in counts), f"[{style}]{case.status}")
    console.print(table)
    blocks = [_described(m) for case in certificate.cases for m in case.examples]
    blocks += ["\n".join([*_notes(certificate), *_facts(certificate)]), _verdict(certificate)]
    # Printed as it is: a document is not markup, and a wrapped snippet would not run.
    console.out(_printable("\n" + "\n\n".join(blocks)), highlight=False)


def as_json(certificates: Sequence[Certificate]) -> str:
    content = {
        "format_version": FORMAT_VERSION,
        "verdict": "pass" if all(c.verdict == "pass" for c in certificates) else "fail",
        "compared": sum(c.compared for c in certificates),
        "mismatches": sum(c.mismatches for c in certificates),
        "releases": [
            {"verdict": c.verdict, **{k: v for k, v in _fields(c).items() if k != "cases"}}
            for c in certificates
        ],
        "cases": [
            {**_fields(case), "nemo": c.nemo, "status": case.status.lower()}
            for c in certificates
            for case in c.cases
        ],
    }
    return json.dumps(content, indent=2, default=_fields) + "\n"


def as_junit(certificates: Sequence[Certificate]) -> str:
    root = ElementTree.Element("testsuites")
    for certificate in certificates:
        name = f"NeMo Curator {certificate.nemo}"
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        properties = ElementTree.SubElement(suite, "properties")
        for key, value in _settings(certificate).items():
            ElementTree.SubElement(properties, "property", name=key, value=_printable(value))
        for case in certificate.cases:
            _add_tests(suite, name, case)
        for kind in certificate.not_covered:
            test = ElementTree.SubElement(suite, "testcase", classname=name, name=kind)
            ElementTree.SubElement(test, "skipped", message="not covered")
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            suite.set(count, str(len(suite.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def as_markdown(certificates: Sequence[Certificate]) -> str:
    lines = ["| name | " + " | ".join(f"NeMo {c.nemo}" for c in certificates) + " |"]
    lines.append("|---" * (len(certificates) + 1) + "|")
    for cases in zip(*(c.cases for c in certificates), strict=True):
        lines.append(f"| `{cases[0].name}` | " + " | ".join(map(_cell, cases)) + " |")
    for certificate in certificates:
        lines += ["", f"**{_verdict(certificate)}**", ""]
        lines += [f"- {line}" for line in (*_notes(certificate), *_facts(certificate))]
        for mismatch in (m for case in certificate.cases for m in case.examples):
            # Indented, since a document could close a fence.
            lines += ["", "Mismatch:", "", *(f"    {x}" for x in _described(mismatch).split("\n"))]
    return _printable("\n".join(lines)) + "\n"


def _add_tests(suite: ElementTree.Element, classname: str, case: Result) -> None:
    if case.compared:
        test = ElementTree.SubElement(
            suite, "testcase", classname=classname, name=case.name, assertions=str(case.compared)
        )
        if case.mismatches:
            failure = ElementTree.SubElement(test, "failure", message=f"{case.mismatches} differ")
            failure.text = _printable("\n\n".join(map(_described, case.examples)))
    for reason in case.not_compared:
        name = f"{case.name} ({reason.partition(':')[0]})" if case.compared else case.name
        test = ElementTree.SubElement(suite, "testcase", classname=classname, name=name)
        ElementTree.SubElement(test, "skipped", message=f"not compared: {reason}")


def _cell(case: Result) -> str:
    if case.mismatches:
        return f"**{case.mismatches:,} of {case.compared:,} differ**"
    return f"{case.status} ({case.compared:,})" if case.compared else case.status


def _described(mismatch: Mismatch) -> str:
    sides = f"  NeMo: {mismatch.nemo}\n  ours: {mismatch.ours}"
    return f"{mismatch.summary}\n{sides}\n{mismatch.snippet}".rstrip()


def _notes(certificate: Certificate) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for case in certificate.cases:
        for reason in case.not_compared:
            reasons.setdefault(reason, []).append(case.name)
    notes = [f"Not compared: {', '.join(names)} ({why})" for why, names in reasons.items()]
    if certificate.not_covered:
        notes.append(f"Not covered: {', '.join(certificate.not_covered)}")
    if known := sorted({name for case in certificate.cases for name in case.divergences}):
        notes.append(f"Known divergences: {', '.join(known)}")
    return notes + [f"{name}: {detail}" for name, detail in certificate.details.items()]


def _settings(certificate: Certificate) -> dict[str, str]:
    return {
        **{name: version or "not installed" for name, version in certificate.versions.items()},
        "instruction set": certificate.instruction_set,
        "hash seeds": " ".join(map(str, certificate.hash_seeds)),
        "seed": str(certificate.seed),
        "examples": str(certificate.examples),
        "corpus files": str(len(certificate.corpus)),
    }


def _facts(certificate: Certificate) -> list[str]:
    return [", ".join(f"{name} {value}" for name, value in _settings(certificate).items())]


def _verdict(certificate: Certificate) -> str:
    counts = f"{certificate.compared:,} comparisons, {certificate.mismatches:,} mismatches"
    return f"NeMo {certificate.nemo}: {certificate.verdict}. {counts}."


def _printable(text: str) -> str:
    """Escape what a terminal would act on, and what XML and UTF-8 cannot hold."""
    return re.sub("[^\n -~]", lambda m: m[0] if m[0].isprintable() else ascii(m[0])[1:-1], text)


def _fields(value: Any) -> dict[str, Any]:
    if not is_dataclass(value):
        raise TypeError(f"a certificate holds a {type(value).__name__}")
    return {field.name: getattr(value, field.name) for field in fields(value)}
