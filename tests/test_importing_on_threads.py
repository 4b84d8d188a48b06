"""The window and its workers import modules when they first need them, and may do so at once."""

import ast
import subprocess
import sys

import networkx as nx

from scripts.translate import sources

RACE = """
import importlib, time
from concurrent.futures import ThreadPoolExecutor
import pgmstudio.learning.structure

with ThreadPoolExecutor() as pool:
    first = pool.submit(importlib.import_module, "pgmstudio.inference.engine.kernels")
    time.sleep(0.02)
    importlib.import_module("pgmstudio.learning.structure.score_kernels")
    first.result()
"""


def test_two_threads_may_be_the_first_to_need_numba():
    subprocess.run([sys.executable, "-c", RACE], check=True, timeout=100)


def imported_at_once(node):
    """The dotted names that a module imports while it is itself being imported."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not isinstance(node, ast.FunctionDef) and not (
        isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    ):
        for child in ast.iter_child_nodes(node):
            yield from imported_at_once(child)


def test_what_is_imported_after_the_window_opens_forms_no_cycle():
    """Two threads that enter a cycle at different places each wait for the other's module."""
    trees = {
        path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): tree
        for path, tree in sources().items()
    }
    imports = nx.DiGraph()
    for name, tree in trees.items():
        package = name.rpartition(".")[0]
        needed = trees.keys() & {package, *imported_at_once(tree)}
        imports.add_edges_from((name, each) for each in needed)
    imports.remove_nodes_from(nx.descendants(imports, "pgmstudio.gui.application"))
    assert "pgmstudio.gui.activities.steps.activity" in imports
    assert not [cycle for cycle in nx.strongly_connected_components(imports) if len(cycle) > 1]
