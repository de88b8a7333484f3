#!/usr/bin/python3
"""Measures animc, and prints each figure beside its target. Exits with 1 if a target is missed."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import batches
import cliffs
import effects
import films
import gallery
import live
import recordings
import scaling
import workloads
from case import Bench, Case
from report import Report

PARTS_WITHOUT_CASES = {"effects": effects.effects, "preview": live.preview, **scaling.PARTS, **cliffs.PARTS,
                       **recordings.PARTS, **films.PARTS, "batches": batches.batches}
PARTS = [*workloads.PARTS, "gallery", *PARTS_WITHOUT_CASES]
Job = Callable[[Path], None]  # gets an empty folder, which goes when it returns


def parse_arguments() -> argparse.Namespace:
    cases = [*workloads.TARGETS, *gallery.scene_names()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("animc", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"only these: {', '.join(cases)}")
    parser.add_argument("--only", metavar="PART,...", help=f"only these: {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="repeats of each timing (default 3)")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="put the results in FILE, as tables")
    args = parser.parse_intermixed_args()
    # Naming cases leaves out the parts that have none.
    usual = [part for part in PARTS if not args.cases or part not in PARTS_WITHOUT_CASES]
    args.only = args.only.split(",") if args.only else usual
    args.cases = args.cases or cases
    for kind, given, known in (("part", args.only, PARTS), ("case", args.cases, cases)):
        for name in set(given) - set(known):
            parser.error(f"there is no {kind} `{name}`; choose from {', '.join(known)}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    return args


def measure_case(open_case: Callable[[Path], Case], parts: list[Callable[[Case], None]],
                 scratch: Path) -> None:
    case = open_case(scratch)
    for part in parts:
        part(case)


def jobs(bench: Bench, cases: list[str], only: list[str]) -> Iterator[tuple[str, Job]]:
    parts: list[Callable[[Case], None]] = [part for name, part in workloads.PARTS.items() if name in only]
    for name in cases:
        if name in workloads.TARGETS and parts:
            yield name, partial(measure_case, partial(workloads.open_case, bench, name), parts)
        elif name not in workloads.TARGETS and "gallery" in only:
            yield name, partial(measure_case, partial(gallery.open_case, bench, name), [gallery.gallery])
    for name, part in PARTS_WITHOUT_CASES.items():
        if name in only:
            yield name, partial(part, bench)


def main() -> int:
    args = parse_arguments()
    report, failures = Report(), []
    for name, job in jobs(Bench(args.animc.resolve(), args.runs, report), args.cases, args.only):
        with tempfile.TemporaryDirectory(prefix="animc-bench-") as scratch:
            try:
                job(Path(scratch))
            except (subprocess.CalledProcessError, OSError, ValueError) as error:
                failures.append(f"failed: {name}: {error}")
    if not report.figures and not failures:
        failures.append("none of those parts measures those cases")
    if args.markdown and not failures:
        report.write_into(args.markdown)
    misses = [f"missed: {f.table}, {f.case}, {f.what}: {f.value:.4g}, not {f.target}"
              for f in report.missed()]
    print("\n".join(misses + failures) or "every target met")
    return 1 if misses or failures else 0


if __name__ == "__main__":
    sys.exit(main())
