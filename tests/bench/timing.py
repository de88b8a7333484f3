"""Runs commands, and measures their time and memory."""

import resource
import statistics
import subprocess
import time
from collections.abc import Sequence

Command = Sequence[object]

RACE_SECONDS = 3  # a race starts no new round after this long, as slow commands vary least


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def run(*command: object) -> float:
    """Returns the seconds from start to exit."""
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True)
    return time.perf_counter() - start


def cpu_seconds(*command: object) -> float:
    """User and system time, on all cores. What the command prints is dropped."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def median_seconds(command: Command, runs: int) -> float:
    return statistics.median(run(*command) for _ in range(runs))


def race(ours: Command, theirs: Command, runs: int) -> tuple[float, float]:
    """The median seconds of each. They take turns, so that both meet the same load."""
    our_times: list[float] = []
    their_times: list[float] = []
    while len(their_times) < runs and sum(their_times) < RACE_SECONDS:
        their_times.append(run(*theirs))
        our_times += [run(*ours) for _ in range(runs)]
    return statistics.median(our_times), statistics.median(their_times)


def peak_megabytes(command: Command) -> float:
    # A child of this process would inherit its high-water mark, so a small one does the measuring.
    return int(output_of("/usr/bin/time", "-f", "%M", "-o", "/dev/stdout", *command)) / 1024


def ffmpeg(*words: object) -> list[str]:
    return ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, words)]
