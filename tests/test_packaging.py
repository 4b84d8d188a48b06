"""What ships, and the scripts that set a checkout up."""

import ast
import importlib.util
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from tests.support import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_every_resource_ships():
    resources = ROOT / "resources"
    patterns = PYPROJECT["tool"]["setuptools"]["package-data"]["pgmstudio_resources"]
    shipped = {path for pattern in patterns for path in resources.glob(pattern)}
    sources = {"", ".py", ".pyc", ".po", ".pot"}
    assert {path for path in resources.rglob("*") if path.suffix not in sources} <= shipped


def test_every_import_is_a_declared_dependency():
    def normalised(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    imported = set()
    for path in (ROOT / "pgmstudio").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    declared = set(map(normalised, PYPROJECT["project"]["dependencies"]))
    providers = packages_distributions()
    assert not [
        name
        for name in imported - sys.stdlib_module_names - {"pgmstudio"}
        if declared.isdisjoint(map(normalised, providers.get(name, [])))
    ]


def test_nothing_imports_a_way_to_the_network():
    ways = r"^\s*(from|import) (socket|ssl|http|urllib\.request|requests|webbrowser|.*QtNetwork)\b"
    sources = (ROOT / "pgmstudio").rglob("*.py")
    assert not [path for path in sources if re.search(ways, path.read_text("utf-8"), re.M)]


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """The set-up module in a checkout of its own, noting what it would have pip install."""
    script = tmp_path / "scripts" / "environment.py"
    script.parent.mkdir()
    script.write_bytes((ROOT / "scripts" / "environment.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("first")
    specification = importlib.util.spec_from_file_location("environment", script)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    module.installs, module.pip_status = [], 0

    def call(command, **_options):
        if "venv" in command:
            module.PYTHON.parent.mkdir(parents=True)
            module.PYTHON.touch()
        elif "install" in command:
            module.installs.append(command[-1])
            return module.pip_status
        return 0

    monkeypatch.setattr(module.subprocess, "call", call)
    return module


def test_set_up_installs_again_only_for_a_new_extra_or_a_changed_project(environment):
    for extras in [(), (), ("test",), ("dev",), ("test",), ()]:
        environment.prepare(*extras)
    assert environment.installs == [".", ".[test]", ".[dev]"]
    (environment.ROOT / "pyproject.toml").write_text("second")
    environment.prepare()
    environment.prepare("test")
    assert environment.installs[3:] == [".", ".[test]"]


def test_a_failed_install_is_reported_and_retried(environment):
    environment.pip_status = 1
    with pytest.raises(SystemExit, match="Installing pgmstudio failed"):
        environment.prepare()
    environment.pip_status = 0
    environment.prepare()
    assert environment.installs == [".", "."]


def test_an_old_python_is_named(environment, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "version_info", (3, 9, 0))
        environment.prepare()
    oldest = PYPROJECT["project"]["requires-python"].removeprefix(">=")
    assert stop.value.code == f"pgmstudio needs Python {oldest} or later, and this is 3.9."


def test_a_missing_ensurepip_gives_its_package(environment, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv$"):
        environment.prepare()
