import importlib
import inspect
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

import grimp
import pytest
from support import ROOT

import pyembed as pe
from pyembed import _doctor
from pyembed._extras import requirements


def loaded_by(program):
    program += "\nimport sys; print('loaded:', *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    return set(printed.partition("loaded:")[2].split())


def test_every_public_name_loads_without_the_slow_libraries():
    assert not {"matplotlib", "torch", "dask", "rpy2", "gensim"} & loaded_by(
        "from pyembed import *"
    )


def test_the_import_and_the_help_load_no_library():
    loaded = loaded_by("import pyembed.cli; pyembed.cli.main([])")
    assert not {need.module for need in requirements()} & loaded


def test_no_two_files_import_each_other():
    """lint-imports holds the order of the parts, and this that of the files within them.

    Both count the imports behind TYPE_CHECKING, except for the package's own list of names.
    """
    graph = grimp.build_graph("pyembed", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    imports["pyembed"] = set()
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 200


def test_the_version_is_the_same_everywhere():
    assert f"Version: {pe.__version__}\n" in (ROOT / "DESCRIPTION").read_text()
    assert f"version: {pe.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_list_of_requirements_is_that_of_the_installer():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = {"": project["dependencies"], **project["optional-dependencies"]}
    declared = {(name, x) for name in extras.keys() - {"dev", "benchmark"} for x in extras[name]}
    marker = "sys_platform == 'darwin' and platform_machine == 'x86_64'"
    capped = (x for x in requirements() if x.below_on_intel_mac)
    caps = {(x.extra, f"{x.package}<{x.below_on_intel_mac}; {marker}") for x in capped}
    assert {(x.extra, f"{x.package}>={x.least}") for x in requirements()} | caps == declared


def test_doctor_runs_where_nothing_is_installed():
    for command, advice in (
        (["doctor"], " -m pip install numba numpy"),
        (["demo"], "pyembed doctor"),
    ):
        done = subprocess.run(
            [sys.executable, "-S", "-m", "pyembed", *command],
            cwd=ROOT,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 1
        assert advice in done.stdout + done.stderr
        assert "Traceback" not in done.stderr


def test_doctor_names_the_python_and_an_old_package(capsys, monkeypatch):
    assert pe.doctor()
    assert sys.executable in capsys.readouterr().out
    monkeypatch.setattr(_doctor, "requirements", lambda: [requirements()[1]._replace(least="99")])
    assert not pe.doctor()
    assert re.search("(?s)older than 99.*pip install --upgrade numpy", capsys.readouterr().out)


def public_names(module):
    """With those of the modules that it exports, and each class's methods."""
    public = {}
    for name in module.__all__:
        public[name] = value = getattr(module, name)
        if inspect.ismodule(value):
            public |= public_names(value)
        elif inspect.isclass(value):
            methods = dict(inspect.getmembers(value, inspect.isfunction))
            methods.pop("take_extras", None)  # a layer's constructor calls it, and no user does
            public |= {f"{name}.{own}": x for own, x in methods.items() if not own.startswith("_")}
    return public


@pytest.mark.parametrize("module", ["", ".compat.text2vec", ".neural", ".r"])
def test_each_function_s_help_has_an_example_its_result_and_its_relatives(module):
    public = public_names(importlib.import_module(f"pyembed{module}"))
    functions = {name: x for name, x in public.items() if inspect.isfunction(x)}
    assert len(functions) > 5
    for name, function in functions.items():
        text = inspect.getdoc(function) or ""
        assert ">>> " in text, name
        assert ("\nReturns\n---" in text) == (function.__annotations__["return"] != "None"), name
        for related in re.search("See Also\n-+\n(.+)", text)[1].split(", "):
            assert related in public or f"{name.partition('.')[0]}.{related}" in public, name


def test_the_lock_has_every_dependency():
    """pip takes the lock as constraints, and so would install the newest of one that it lacks."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["dev"]]
    locked = "".join(x.read_text() for x in (ROOT / "tests/environment").glob("*.txt"))
    names = {re.match(r"[\w-]+", each)[0] for each in declared}
    assert names - set(re.findall(r"(?m)^([\w-]+)=", locked.replace("_", "-"))) == set()
