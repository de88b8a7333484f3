"""What the manual says outside its example scenes."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def test_reference_is_fresh(animc_path):
    fresh = subprocess.run([animc_path.with_name("write_reference")], capture_output=True, check=True).stdout
    assert (DOCS / "reference.md").read_bytes() == fresh, "docs/reference.md is stale: run ./dev docs"


def test_string_formats_are_as_documented(animc, scene):
    page = (DOCS / "language.md").read_text(encoding="utf-8")
    examples = re.findall(r'\| `("\{.*\}")` \| `(".*")` \|$', page, re.MULTILINE)
    assert len(examples) >= 6
    animc("check", scene("\n".join(f"assert {written} == {result}" for written, result in examples)))


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []
