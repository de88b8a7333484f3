"""The preview: how soon the pixels of a save or a seek reach a client of `animc serve`."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gallery
import peer
from case import Bench
from timing import median_seconds

sys.path.append(str(gallery.ROOT / "tests" / "e2e"))
from preview import TIMEOUT, Server, next_result, serving  # noqa: E402

SAVE_MS, SEEK_MS = 100, 50
SEEK_SPEED = 10  # against starting over, which is what a seek does without checkpoints
POLL = 0.1  # seconds between the looks of `--watch`; the saves are spread evenly over such a period


def draw(server: Server, frame: int, revision: str) -> None:
    result, _ = server.ask("frame", frame=frame, revision=revision)
    if not result["ok"]:
        raise ValueError(result["diagnostics"])


def seconds_of(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def save_seconds(scene: Path, wait: Callable[[], None], runs: int) -> float:
    """The median time from a save until `wait` returns."""
    def save(run: int) -> float:
        time.sleep(POLL * (1 + (run + 0.5) / runs))
        with scene.open("a") as file:
            file.write("\n")
        return seconds_of(wait)

    return statistics.median(map(save, range(runs)))


def watch_seconds(bench: Bench, scene: Path, frame: int) -> float:
    """The same for `--watch`, writing that frame uncompressed."""
    output = scene.with_suffix(".ppm")

    def wait() -> None:
        deadline = time.monotonic() + TIMEOUT
        while not output.exists() and time.monotonic() < deadline:
            time.sleep(0.002)
        output.unlink()

    command = [bench.animc, "-q", scene, "--frames", frame, "--background", "white", "--watch", "-o", output]
    with subprocess.Popen(list(map(str, command))) as process:
        try:
            wait()
            return save_seconds(scene, wait, bench.runs)
        finally:
            process.kill()


def saves(bench: Bench, scene: Path) -> None:
    with serving(bench.animc, scene) as server, server.begin("watch") as watch:
        frame = next_result(watch)["info"]["frames"] // 2
        ours = save_seconds(scene, lambda: draw(server, frame, next_result(watch)["revision"]), bench.runs)
    row = f"`{scene.stem}`"
    bench.report.add("Preview saves", row, "ms", ours * 1000, most=SAVE_MS)
    bench.report.add("Preview saves", row, "speed, × `--watch`", watch_seconds(bench, scene, frame) / ours,
                     least=1)


def seeks(bench: Bench, scratch: Path) -> None:
    scene = peer.SCENES / "scrub.anim"
    with serving(bench.animc, scene) as server:
        opened, _ = server.ask("watch")
        last, revision = opened["info"]["frames"] - 1, opened["revision"]
        draw(server, last, revision)
        # Back and forth over the whole scene, by strides that fall at no regular place.
        frames = [last * percent // 100 for percent in (97, 3, 71, 43, 89, 17, 59, 31)]
        rounds = [[seconds_of(partial(draw, server, frame, revision)) for frame in frames]
                  for _ in range(bench.runs)]
    slowest = max(statistics.median(times) for times in zip(*rounds))
    afresh = median_seconds([bench.animc, "-q", scene, "--frames", max(frames), "-o", scratch / "f.ppm"], 1)
    row = "300 bodies, 2 minutes"
    bench.report.add("Preview seeks", row, "slowest, ms", slowest * 1000, most=SEEK_MS)
    bench.report.add("Preview seeks", row, "speed, × `--frames`", afresh / slowest, least=SEEK_SPEED)


def preview(bench: Bench, scratch: Path) -> None:
    folder = Path(shutil.copytree(gallery.ROOT / "scenes", scratch / "scenes"))
    for name in gallery.scene_names():
        saves(bench, folder / f"{name}.anim")
    seeks(bench, scratch)
