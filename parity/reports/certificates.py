"""Certificates for a terminal, and as JSON, JUnit XML and Markdown."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from xml.etree import ElementTree

from rich.console import Console
from rich.table import Table
from rich.text import Text

from parity.certificate import Certificate, Finding, Mismatch, PipelineResult, Result
from parity.divergences import CAUSES
from parity.reports.text import FORMAT_VERSION, block, code, fields_of, one_line, printable

_NAMED = 10
_OWN_KEYS = ("cases", "pipeline")
_COLOURS = {"pass": "green", "FAIL": "bold red"}


def show(certificate: Certificate, console: Console) -> None:
    table = Table(title=Text(f"NeMo Curator {one_line(certificate.title)}"), box=None)
    table.add_column("name", no_wrap=True)
    for heading in ("compared", "known", "mismatches"):
        table.add_column(heading, justify="right")
    table.add_column("result")
    for case in certificate.cases:
        counts = (case.compared, case.divergences.total(), case.mismatches)
        style = _COLOURS.get(case.status, "yellow")
        name = Text(one_line(case.name))
        table.add_row(name, *(f"{n:,}" for n in counts), f"[{style}]{case.status}")
    console.print(table)
    blocks = [_described(m) for case in certificate.cases for m in case.examples]
    blocks.append("\n".join(_notes(certificate)))
    blocks += filter(None, ["\n".join(_on_the_corpus(certificate)), _verdict(certificate)])
    # Printed as it is: a document is not markup, and a wrapped snippet would not run.
    console.out(printable("\n" + "\n\n".join(blocks)), highlight=False)


def as_json(certificates: Sequence[Certificate]) -> str:
    releases = [
        {"verdict": c.verdict, **{k: v for k, v in fields_of(c).items() if k not in _OWN_KEYS}}
        | {"causes": _causes(c)}
        | ({"pipeline": _pipeline(c.pipeline)} if c.pipeline else {})
        for c in certificates
    ]
    content: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "verdict": "pass" if all(c.verdict == "pass" for c in certificates) else "fail",
        "compared": sum(c.compared for c in certificates),
        "mismatches": sum(c.mismatches for c in certificates),
        "releases": releases,
        "cases": [
            {**fields_of(case), "nemo": c.nemo, "source": c.source, "status": case.status.lower()}
            for c in certificates
            for case in c.cases
        ],
    }
    if pipelines := [release["pipeline"] for release in releases if "pipeline" in release]:
        content["pipeline"] = max(pipelines, key=lambda pipeline: pipeline["differing"])
    return json.dumps(content, indent=2, default=fields_of) + "\n"


def as_junit(certificates: Sequence[Certificate]) -> str:
    root = ElementTree.Element("testsuites")
    for certificate in certificates:
        name = f"NeMo Curator {one_line(certificate.title)}"
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        properties = ElementTree.SubElement(suite, "properties")
        for key, value in _settings(certificate).items():
            ElementTree.SubElement(properties, "property", name=key, value=printable(value))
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
    titles = (f"NeMo {code(c.title) if c.source else c.nemo}" for c in certificates)
    lines = [f"| name | {' | '.join(titles)} |", "|---" * (len(certificates) + 1) + "|"]
    for cases in zip(*(c.cases for c in certificates), strict=True):
        lines.append(f"| {code(cases[0].name)} | " + " | ".join(map(_cell, cases)) + " |")
    for certificate in certificates:
        lines += ["", f"**{_verdict(certificate, certificate.nemo)}**", ""]
        lines += [
            f"- {line}" for line in _notes(certificate, code if certificate.pipeline else str)
        ]
        if found := _on_the_corpus(certificate):
            lines += ["", "On the corpus:", *block(found)[:-1]]
        for mismatch in (m for case in certificate.cases for m in case.examples):
            lines += ["", "Mismatch:", *block([_described(mismatch)])[:-1]]
    return printable("\n".join(lines)) + "\n"


def _pipeline(pipeline: PipelineResult) -> dict[str, Any]:
    return {"differing": len(pipeline.differences), **fields_of(pipeline)}


def _add_tests(suite: ElementTree.Element, classname: str, case: Result) -> None:
    if case.compared:
        test = ElementTree.SubElement(
            suite,
            "testcase",
            classname=classname,
            name=one_line(case.name),
            assertions=str(case.compared),
        )
        if case.mismatches:
            failure = ElementTree.SubElement(test, "failure", message=f"{case.mismatches} differ")
            failure.text = printable("\n\n".join(map(_described, case.examples)))
    for reason in case.not_compared:
        name = f"{case.name} ({reason.partition(':')[0]})" if case.compared else case.name
        test = ElementTree.SubElement(suite, "testcase", classname=classname, name=one_line(name))
        ElementTree.SubElement(test, "skipped", message=f"not compared: {reason}")


def _cell(case: Result) -> str:
    if case.mismatches:
        return f"**{case.mismatches:,} of {case.compared:,} differ**"
    return f"{case.status} ({case.compared:,})" if case.compared else case.status


def _described(mismatch: Mismatch) -> str:
    lines = [mismatch.summary, f"  NeMo: {mismatch.nemo}", f"  ours: {mismatch.ours}"]
    lines += [f"  cause: {mismatch.cause}"] if mismatch.cause else []
    return "\n".join([*map(one_line, lines), mismatch.snippet]).rstrip()


def _causes(certificate: Certificate) -> dict[str, str]:
    """The one-line cause of each known divergence that was met."""
    met = {name for c in certificate.cases for name in (*c.divergences, *c.corpus_divergences)}
    met |= (
        {f.cause for f in certificate.pipeline.crashes if f.cause}
        if certificate.pipeline
        else set()
    )
    return {name: CAUSES[name] for name in sorted(met | certificate.details.keys())}


def _notes(certificate: Certificate, quote: Callable[[str], str] = one_line) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for case in certificate.cases:
        for reason in case.not_compared:
            reasons.setdefault(reason, []).append(quote(case.name))
    if certificate.only_ours:
        reasons["NeMo has no such class"] = certificate.only_ours
    notes = [f"Not compared: {', '.join(names)} ({why})" for why, names in reasons.items()]
    notes += [
        f"Compared with the library {case.library}: {case.name} (NeMo has no such class)"
        for case in certificate.cases
        if case.library and case.compared
    ]
    if certificate.not_covered:
        notes.append(f"Not covered: {', '.join(certificate.not_covered)}")
    notes += [f"Known divergence, {name}: {why}" for name, why in _causes(certificate).items()]
    notes += [f"{name}: {detail}" for name, detail in certificate.details.items()]
    return [*notes, ", ".join(f"{name} {value}" for name, value in _settings(certificate).items())]


def _on_the_corpus(certificate: Certificate) -> list[str]:
    lines = list(certificate.corpus_notes)
    if not (found := certificate.pipeline):
        lines += [
            f"{case.name}: {count:,} of your documents differ through the known divergence "
            f"{name!r}. With --config, that fails."
            for case in certificate.cases
            for name, count in case.corpus_divergences.items()
        ]
    elif not found.documents:
        lines.append("The whole pipeline was not run, because no --corpus was given.")
    else:
        lines.append(
            f"Documents: {found.documents:,}. Kept by nemo-sklearn: {found.kept:,}. "
            f"Kept by NeMo: {found.kept_by_nemo:,}."
        )
        lines.append(_named("Differing in the output", found.differences))
        if found.step_differences:
            lines.append(_named("Differing only inside a step", found.step_differences))
        for cause in Counter(finding.cause for finding in found.crashes):
            crashes = [finding for finding in found.crashes if finding.cause == cause]
            lines.append(_named(f"Set apart, because NeMo raises an error ({cause})", crashes))
    return list(map(one_line, lines))


def _named(title: str, findings: Sequence[Finding]) -> str:
    ids = [str(finding.id) for finding in findings[:_NAMED]] + ["..."] * (len(findings) > _NAMED)
    return f"{title}: {len(findings):,}" + (f" ({', '.join(ids)})" if ids else "")


def _settings(certificate: Certificate) -> dict[str, str]:
    return {
        **{name: version or "not installed" for name, version in certificate.versions.items()},
        "instruction set": certificate.instruction_set,
        "hash seeds": " ".join(map(str, certificate.hash_seeds)),
        "seed": str(certificate.seed),
        "examples": str(certificate.examples),
        "corpus files": str(len(certificate.corpus)),
    }


def _verdict(certificate: Certificate, title: str | None = None) -> str:
    counts = f"{certificate.compared:,} comparisons, {certificate.mismatches:,} mismatches"
    verdict = certificate.verdict if certificate.compared else "no verdict"
    return f"NeMo {title or one_line(certificate.title)}: {verdict}. {counts}."
