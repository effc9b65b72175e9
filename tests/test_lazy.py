import subprocess
import sys
from importlib import import_module

import pytest

PACKAGES = [
    "nemo_sklearn",
    *(f"nemo_sklearn.{each}" for each in ("filters", "modifiers", "pipelines")),
]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_listed_and_importable_in_a_new_process(package):
    code = f"import {package} as p; listed = dir(p); from {package} import *; print(*listed)"
    listed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(import_module(package).__all__) <= set(listed)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_name_that_a_late_module_merely_imports_is_not_the_packages(package):
    with pytest.raises(AttributeError, match="has no attribute 'Any'"):
        _ = import_module(package).Any
