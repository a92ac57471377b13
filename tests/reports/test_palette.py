import subprocess
import sys

import pytest

from docsieve.methods import registry
from docsieve.reports.palette import look

USUAL = ["keywords", "expansion", "topics", "svm-passive", "svm-active", "bert-active", "hybrid"]


@pytest.mark.parametrize("way", ["passive", "active"])
def test_a_method_looks_as_its_class_says(way):
    for variant, cls in registry.variants().items():
        title, summary, colour = cls.look(variant, way)
        shown = look(f"{variant}-{way}")
        assert shown.title == f"{way.capitalize()} {title}"
        assert shown.summary.startswith(summary)
        assert shown.colour == colour


def test_the_usual_methods_are_drawn_without_scikit_learn():
    code = (
        "import sys; from docsieve.reports.palette import look\n"
        f"print(len(set(map(look, {USUAL}))), 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "7",
        "False",
    ]
