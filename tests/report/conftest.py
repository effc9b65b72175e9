import json
from importlib.resources import files

import pytest

from nemo_sklearn._native import Texts
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from nemo_sklearn.report import Report


@pytest.fixture(scope="session")
def corpus():
    """The sample pages cut to many lengths, with a blank document and a null."""
    lines = (files("nemo_sklearn") / "sample.jsonl").read_text("utf-8").splitlines()
    pages = [json.loads(line)["text"] for line in lines]
    return [page[:end] for end in range(60, 700, 45) for page in pages] + ["", None]


@pytest.fixture(scope="session")
def report_of():
    def report(steps, *batches):
        report = Report(Plan(resolve_steps(steps)))
        for batch in batches:
            report.add(Texts(list(batch)))
        return report

    return report
