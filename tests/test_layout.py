import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import docsieve

LAYERS = [
    "rhost",
    "cli",
    "doctor",
    "reports",
    "shipped",
    "workflows",
    "project",
    "store",
    "methods",
    "stats",
    "features",
    "rbridge",
    "corpus",
]


def imports():
    """For each module, the others that it imports, at its top or in a function."""
    package = Path(docsieve.__file__).parent
    parts = {
        file: file.relative_to(package).with_suffix("").parts for file in package.rglob("*.py")
    }
    files = {".".join(p).removesuffix(".__init__"): file for file, p in parts.items()}
    found = {name: set() for name in files}
    for name, file in files.items():
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    named = (f"{node.module}.{alias.name}", node.module)
                    own = (n.removeprefix("docsieve.") for n in named if n.startswith("docsieve."))
                    found[name] |= set([other for other in own if other in files][:1])
    return found


def test_imports_point_down_and_never_in_a_circle():
    graph = imports()
    assert "corpus.corpus" in graph["methods.base"]
    for module, others in graph.items():
        layer = module.partition(".")[0]
        above = LAYERS[: LAYERS.index(layer)] if layer in LAYERS else LAYERS
        if module != "__main__":
            assert not {other.partition(".")[0] for other in others} & set(above), module
    TopologicalSorter(graph).prepare()


def test_every_file_gives_the_same_version():
    root = Path(__file__).parents[1]
    for name in ("pyproject.toml", "DESCRIPTION", "CITATION.cff"):
        found = re.search(
            r'^version(?: =|:) "?([\d.]+)', (root / name).read_text("utf-8"), re.I | re.M
        )
        assert found[1] == docsieve.__version__, name


def test_every_public_name_resolves():
    assert all(getattr(docsieve, name) for name in docsieve.__all__)
