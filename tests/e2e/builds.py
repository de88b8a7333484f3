"""Runs real build tools on the command under test."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest


def run_tool(animc_path: Path, folder: Path, *command: str, status: int = 0) -> str:
    """Returns all that it printed. `animc` is on its PATH."""
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    env.update(PATH=f"{animc_path.parent}:{env['PATH']}", LC_ALL="C")
    result = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, encoding="utf-8", timeout=300, check=False)
    assert result.returncode == status, result.stdout
    return result.stdout


def is_posix_only(animc_path: Path) -> bool:
    cache = animc_path.with_name("CMakeCache.txt")
    return cache.exists() and "ANIM_POSIX_ONLY:BOOL=ON" in cache.read_text(encoding="utf-8")


def let_clock_tick(folder: Path) -> None:
    """Files written from now on are newer than all before, however coarse the file system's clock."""
    probe = folder / "clock"
    probe.touch()
    before = probe.stat().st_mtime_ns
    while probe.stat().st_mtime_ns == before:
        time.sleep(0.002)
        probe.touch()


def snapshot(folder: Path) -> dict[Path, tuple[int, bytes]]:
    return {path: (path.stat().st_mtime_ns, path.read_bytes() if path.is_file() else b"")
            for path in folder.rglob("*")}
