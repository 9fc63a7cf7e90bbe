"""Made-up downloads for all examples, and a new folder for each one in a docstring.

With --rewrite, an example that prints something else has its output replaced, and passes.
"""

import doctest
import re
import textwrap
from pathlib import Path

import pytest

_outdated = []


def pytest_addoption(parser):
    parser.addoption("--rewrite", action="store_true", help="replace the examples' outputs")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if config.getoption("rewrite") and isinstance(item, pytest.DoctestItem):
            item.runner.report_failure = lambda _, *failure: _outdated.append(failure)


def pytest_sessionfinish():
    """From the end of each file, so that the earlier examples keep their lines."""
    for test, example, printed in sorted(_outdated, key=lambda x: -x[0].lineno - x[1].lineno):
        lines = Path(test.filename).read_text("utf-8").splitlines(keepends=True)
        start = test.lineno + example.lineno + example.source.count("\n")
        end, indent = start + example.want.count("\n"), re.match(" *", lines[start - 1])[0]
        assert lines[start - 1].strip().endswith(example.source.splitlines()[-1].strip()), test
        printed = re.sub(r"(?m)^ *\n", f"{doctest.BLANKLINE_MARKER}\n", printed)
        lines[start:end] = [textwrap.indent(printed, indent)]
        Path(test.filename).write_text("".join(lines), "utf-8")


@pytest.fixture(scope="session")
def made_up_downloads(tmp_path_factory):
    import stand_ins

    stand_ins.make_up_cache(folder := tmp_path_factory.mktemp("downloads"))
    return folder


@pytest.fixture(autouse=True)
def place_for_examples(request):
    if isinstance(request.node, pytest.DoctestItem):
        patch = request.getfixturevalue("monkeypatch")
        patch.chdir(request.getfixturevalue("tmp_path"))
        patch.setenv("PYEMBED_CACHE", str(request.getfixturevalue("made_up_downloads")))
