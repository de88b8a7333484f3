"""Runs the command under test: $ANIMC, or else build/animc."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest
from installing import install

Result = subprocess.CompletedProcess[str]

# Sanitizers exit with 1 by default, which would pass for a scene's own error.
SANITIZER_STATUS = 99


@pytest.fixture(scope="session", autouse=True)
def children_hear_signals() -> None:
    """Background jobs and nohup ignore signals, and children inherit that. They don't inherit a handler."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def animc_path() -> Path:
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        os.environ[name] = f"{os.environ.get(name, '')}:exitcode={SANITIZER_STATUS}"
    return Path(os.environ.get("ANIMC", Path(__file__).parents[2] / "build" / "animc")).resolve()


@pytest.fixture
def animc(animc_path: Path, tmp_path: Path) -> Callable[..., Result]:
    """Runs animc, by default in `tmp_path`, and asserts its exit status unless `status` is None.

    `stdin` is text, and `env` adds to the environment.
    """

    def run(*args: object, cwd: Path | None = None, stdin: str | None = None,
            env: Mapping[str, str] | None = None, status: int | None = 0) -> Result:
        result = subprocess.run([animc_path, *map(str, args)], cwd=cwd or tmp_path, input=stdin or "",
                                env={**os.environ, **(env or {})}, capture_output=True, encoding="utf-8",
                                errors="surrogateescape", timeout=300, check=False)
        assert result.returncode >= 0 and result.returncode != SANITIZER_STATUS, result.stderr
        assert status is None or result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def scene(tmp_path: Path) -> Callable[..., str]:
    """Writes source into `tmp_path` and returns the file's name."""

    def write(source: str, name: str = "scene.anim") -> str:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source, encoding="utf-8")
        return name

    return write


@pytest.fixture(scope="session")
def prefix(animc_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Where the build under test is installed."""
    return install(animc_path, tmp_path_factory.mktemp("install"))


@pytest.fixture
def start(animc_path: Path, tmp_path: Path) -> Iterator[Callable[..., subprocess.Popen[bytes]]]:
    """Starts animc in `tmp_path` without waiting, and kills it when the test ends. Options go to Popen."""
    processes: list[subprocess.Popen[bytes]] = []

    def launch(*args: str, **options: Any) -> subprocess.Popen[bytes]:
        options = {"cwd": tmp_path, "stderr": subprocess.PIPE, **options}
        processes.append(subprocess.Popen([animc_path, *args], **options))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()
