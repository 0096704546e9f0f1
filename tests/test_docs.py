"""The manual's Python examples run, its links lead somewhere, and it lists every public name."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import izidpy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/counts.md", "docs/binary.md"])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_public_name_is_listed_and_has_a_docstring():
    listed = (ROOT / "docs" / "api.md").read_text("utf-8")
    for name in izidpy.__all__:
        assert f"`{name}`" in listed
        assert getattr(izidpy, name).__doc__


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import izidpy.cli", {"numpy", "pandas"}),
        ("import izidpy; izidpy.fit([0, 1, 4], 'zinb')", {"pandas", "scipy", "sklearn", "rpy2"}),
        ("import izidpy; izidpy.identify([[0], [4]])", {"scipy", "sklearn", "matplotlib", "rpy2"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    script = f"{code}; import sys; print(*sys.modules)"
    assert not absent & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )
