"""The ablation's table: python examples/ablation/table.py FOLDER"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import t
from tabulate import tabulate

from rq_benchmark.plan import read_plan
from rq_benchmark.stats import read_curves
from rq_benchmark.stats.measures import area


def log_areas(folder):
    """By block and game. The blocks that change nothing count as one."""
    found = defaultdict(lambda: defaultdict(list))
    for name, arm in read_plan(folder).arms.items():
        block = "whole" if arm.block.startswith("whole") else arm.block
        for curve in read_curves(folder / "runs" / name):
            found[block][arm.settings.game].append(np.log(area(curve, 0, arm.settings.frames)))
    return found


def rows(folder):
    found = log_areas(folder)
    cells = [np.array(runs) for games in found.values() for runs in games.values()]
    freedom = sum(len(runs) - 1 for runs in cells)
    variance = sum(((runs - runs.mean()) ** 2).sum() for runs in cells) / freedom
    whole = found.pop("whole")
    for block, games in found.items():
        effect = np.mean([np.mean(games[game]) - np.mean(whole[game]) for game in games])
        weight = sum(1 / len(games[game]) + 1 / len(whole[game]) for game in games)
        margin = t.ppf(0.975, freedom) * np.sqrt(variance * weight) / len(games)
        ratio, low, high = np.exp([effect, effect - margin, effect + margin])
        yield block, f"{ratio:.2f} ({low:.2f} to {high:.2f})"


if __name__ == "__main__":
    print(tabulate(rows(Path(sys.argv[1])), ["block", "over the whole agent"], "github"))
