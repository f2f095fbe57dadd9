"""Draws the times that `run.py --json` wrote: a panel for each suite, with a dot for each engine on each workload.

Usage: chart.py FOLDER PICTURE, where FOLDER has any of typed.json, pyx.json and latency.json.
"""
import json
import sys
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from harness import Times
from latency import FLOOR
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import LogLocator

# suite -> its title, and the engine that the others are measured against
PANELS = {"typed": ("Typed Python", "cpython"), "pyx": ("The Cython language", "cython"),
          "latency": ("Importing a .pyx", "pyximport")}
# engine -> label, colour, marker
ENGINES = {"cpython": ("CPython", "#777777", "|"), "pyximport": ("pyximport", "#e69f00", "s"),
           "cython": ("Cython", "#e69f00", "s"), "cython-tuned": ("Cython, tuned", "#cc79a7", "D"),
           "mypyc": ("mypyc", "#009e73", "^"), "autoc": ("autoc", "#0057b8", "o")}
SCENARIOS = {"cold": "empty cache", "edit": "edited", "edit-big": "edited, 1,000 lines", "edit-cpp": "edited, C++",
             "warm": "cached", "warm-50": "50 cached"}
MEAN = "geometric mean"
STYLE = {"font.size": 9, "font.family": "sans-serif", "font.sans-serif": ["DejaVu Sans", "Verdana"],
         "svg.fonttype": "none", "svg.hashsalt": "autoc"}  # text stays text, and the same times give the same file


def plot(axes: Axes, rows: dict[str, dict[str, float]], unit: str) -> None:
    """autoc's values are also written out, at the right."""
    for engine, (label, colour, marker) in ENGINES.items():
        if dots := [(row[engine], place) for place, row in enumerate(rows.values()) if engine in row]:
            axes.plot(*zip(*dots), marker, color=colour, label=label, markersize=5)
    for place, (name, row) in enumerate(rows.items()):
        if "autoc" in row:
            value = row["autoc"]
            axes.text(1.02, place, f"{value:,.{int(value < 10)}f}{unit}", transform=axes.get_yaxis_transform(),
                      color=ENGINES["autoc"][1], va="center", weight="bold" if name == MEAN else "normal")
    axes.set_xscale("log")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.grid(color="#e6e6e6")
    axes.spines[:].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, handletextpad=0,
                columnspacing=0.4, borderpad=0)


def speeds(axes: Axes, times: Times, baseline: str) -> None:
    rows = {name: {engine: min(row[baseline]) / min(repeats) for engine, repeats in row.items()}
            for name, row in times.items() if baseline in row}
    rows = dict(sorted(rows.items(), key=lambda item: -item[1].get("autoc", 0)))
    rows[MEAN] = {engine: geometric_mean(row[engine] for row in rows.values())
                  for engine in ENGINES if rows and all(engine in row for row in rows.values())}
    plot(axes, rows, "x")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel(f"speed over {ENGINES[baseline][0]}; right is faster")


def waits(axes: Axes, times: Times) -> None:
    plot(axes, {SCENARIOS[name]: {engine: max(min(repeats), FLOOR) * 1e3 for engine, repeats in row.items()}
                for name, row in times.items()}, " ms")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.set_xlabel("wall time in ms; left is faster")


def draw(folder: Path, picture: Path) -> bool:
    """Return whether there was anything to draw."""
    found = {suite: times for suite in PANELS if (file := folder / f"{suite}.json").exists()
             if (times := json.loads(file.read_text()).get(suite))}
    if not found:
        return False
    heights = [len(times) + (suite != "latency") for suite, times in found.items()]
    with matplotlib.rc_context(STYLE):
        figure = Figure((7.5, 0.17 * sum(heights) + 1.1 * len(found)), layout=ConstrainedLayoutEngine(h_pad=0.12))
        panels = figure.subplots(len(found), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (suite, times) in zip(panels, found.items()):
            title, baseline = PANELS[suite]
            axes.set_title(title, loc="left", weight="bold", fontsize=10, x=-0.2)
            if suite == "latency":
                waits(axes, times)
            else:
                speeds(axes, times, baseline)
        figure.savefig(picture, metadata={"Date": None, "Creator": None})
    return True


if __name__ == "__main__":
    if len(sys.argv) != 3 or not draw(Path(sys.argv[1]), Path(sys.argv[2])):
        sys.exit(__doc__)
