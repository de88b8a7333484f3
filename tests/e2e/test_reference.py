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


def without_code_blocks(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The ids that GitHub gives to the page's headings. A repeated one gets a number."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE):
        stem = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchor, repeats = stem, 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.add(anchor)
    return found


def relative_links(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    links = re.findall(r"\]\(([^)\s]+)\)", prose) + re.findall(r'\b(?:href|src|srcset)="([^"]+)"', prose)
    return [link for link in links if not re.match(r"[a-z]+:", link)]


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_to_files_and_headings():
    pages = [ROOT / "README.md", ROOT / "tests/compat/README.md", *DOCS.glob("*.md")]
    links = [(page, link) for page in pages for link in relative_links(page)]
    assert len(links) > 300
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)] == []
