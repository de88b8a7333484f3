"""Installs the build under test, and runs other tools on the result."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*args: object, cwd: Path | None = None, succeeds: bool = True, **env: object) -> str:
    """Returns all that the command printed. The other keywords add to its environment."""
    result = subprocess.run(list(map(str, args)), cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, encoding="utf-8", timeout=1800, check=False,
                            env={**os.environ, **{name: str(value) for name, value in env.items()}})
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout


def plain_build(animc_path: Path) -> Path:
    """The command's build folder. Skips the test when that is not one to install from."""
    cache = animc_path.parent / "CMakeCache.txt"
    if not cache.exists() or "-fsanitize" in cache.read_text(encoding="utf-8"):
        pytest.skip("packages are tested once, from the optimised build")
    return animc_path.parent


def install(animc_path: Path, folder: Path) -> Path:
    """Installs, then moves the tree, so that every test also shows that it can be moved."""
    run("cmake", "--install", plain_build(animc_path), "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def pack(script: str, animc_path: Path, folder: Path) -> Path:
    """Runs a script of packaging/, and returns the file that it made in `folder`."""
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs Debian's tools")
    return Path(run(ROOT / "packaging" / script, plain_build(animc_path), folder).splitlines()[-1])


def documented(page: str, language: str, holding: str = "") -> str:
    """The page's first block of code in that language that holds the given text."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks: list[str] = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return next(block for block in blocks if holding in block)


def write_files(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
