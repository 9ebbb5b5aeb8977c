"""The `pycon` examples in the README and the manual, and those in docstrings."""

import doctest
import re
from pathlib import Path

import pytest

import fewmul

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```pycon\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLES = {page.name: "\n".join(BLOCK.findall(page.read_text("utf-8"))) for page in PAGES}
EXAMPLES = {name: text for name, text in EXAMPLES.items() if text} | {"docstring": fewmul.__doc__}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_print_what_the_docs_show(name):
    examples = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, name, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > 0 and failed == 0
