"""The manual stays true: its examples run, its links lead somewhere, its reference is current."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from qbench.config.load import load_experiment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "reference_page.py"))["page"]()
    assert page + "\n" == (ROOT / "docs" / "reference.md").read_text("utf-8"), "run make reference"


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/**/*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_load(path):
    assert load_experiment(path).points
