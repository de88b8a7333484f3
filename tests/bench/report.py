"""Collects figures, prints each beside its target, and lays them out as Markdown."""

import math
import os
import re
from pathlib import Path
from typing import NamedTuple

from timing import output_of

BEGIN, END = "<!-- results: begin -->", "<!-- results: end -->"


def number(value: float) -> str:
    if math.isinf(value):
        return "∞"
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


class Figure(NamedTuple):
    table: str
    case: str
    what: str
    value: float
    least: float | None
    most: float | None

    @property
    def met(self) -> bool:
        return ((self.least is None or self.value >= self.least)
                and (self.most is None or self.value <= self.most))

    @property
    def target(self) -> str:
        bounds = (("≥", self.least), ("≤", self.most))
        text = " ".join(f"{sign} {bound:,.4g}" for sign, bound in bounds if bound is not None)
        return text.replace("inf", "∞")


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    ffmpeg = output_of("ffmpeg", "-version").split()[2].split("-")[0]
    gifsicle = output_of("gifsicle", "--version").split()[2]
    processor = model[1] if model else os.uname().machine
    return f"Measured on {cores} cores of {processor}, against ffmpeg {ffmpeg} and gifsicle {gifsicle}."


def markdown_table(figures: list[Figure]) -> list[str]:
    """A row for each case. A target that a whole column shares goes in its heading."""
    columns = {figure.what: {f.target for f in figures if f.what == figure.what} for figure in figures}
    rows = {figure.case: dict.fromkeys(columns, "") for figure in figures}
    for figure in figures:
        cell = number(figure.value) if figure.met else f"**{number(figure.value)}, missed**"
        has_own_target = figure.target and len(columns[figure.what]) > 1
        rows[figure.case][figure.what] = f"{cell} ({figure.target})" if has_own_target else cell
    headings = [f"{what} ({min(targets)})" if len(targets) == 1 and "" not in targets else what
                for what, targets in columns.items()]
    return ["| | " + " | ".join(headings) + " |", "|---|" + "--:|" * len(columns),
            *(f"| {case} | " + " | ".join(cells.values()) + " |" for case, cells in rows.items())]


class Report:
    def __init__(self) -> None:
        self.figures: list[Figure] = []

    def add(self, table: str, case: str, what: str, value: float,
            least: float | None = None, most: float | None = None) -> None:
        figure = Figure(table, case, what, value, least, most)
        self.figures.append(figure)
        line = f"{table:14}  {case:22}  {what:38}  {number(value):>8}  {figure.target:7}  "
        print(line.rstrip() if figure.met else line + "MISSED", flush=True)

    def missed(self) -> list[Figure]:
        return [figure for figure in self.figures if not figure.met]

    def markdown(self) -> str:
        lines = [machine()]
        for table in dict.fromkeys(figure.table for figure in self.figures):
            lines += ["", f"### {table}", "", *markdown_table([f for f in self.figures if f.table == table])]
        return "\n".join(lines) + "\n"

    def write_into(self, page: Path) -> None:
        """Replaces what lies between the page's marks. A page without them gains them at its end."""
        before, _, rest = (page.read_text(encoding="utf-8") if page.exists() else "").partition(BEGIN)
        after = rest.partition(END)[2] or "\n"
        page.write_text(f"{before}{BEGIN}\n{self.markdown()}{END}{after}", encoding="utf-8")
