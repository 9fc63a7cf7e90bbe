import re
import subprocess
import sys

from support import ROOT

import pyembed as pe


def test_every_public_name_loads_without_the_slow_libraries():
    program = (
        "import sys; from pyembed import *\n"
        "print(*{'matplotlib', 'torch', 'dask', 'rpy2', 'gensim'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_r_has_the_same_version_and_functions():
    assert f"Version: {pe.__version__}\n" in (ROOT / "DESCRIPTION").read_text()
    exported = set(re.findall(r"export\((\w+)\)", (ROOT / "NAMESPACE").read_text()))
    assert {name for name in pe.__all__ if name.islower()} <= exported
