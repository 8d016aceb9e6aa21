"""The pages on fitted detectors quote their records, and the commands for a new game run."""

import re
import shutil
from hashlib import sha256
from pathlib import Path
from statistics import mean

import pytest
from msgspec.structs import replace

from rq_agent.perception.games import GAMES
from rq_agent.support.stored import read_json
from rq_benchmark.cli import main
from rq_benchmark.labelling.measurements import Score
from rq_benchmark.records.folder import read_record

ROOT = Path(__file__).parents[3]
RECORDS = ROOT / "results/detectors"
DETECTORS, NEW_GAME = (
    (ROOT / "docs" / page).read_text("utf-8") for page in ("detectors.md", "new-game.md")
)


def runs(folder):
    return [read_record(each) for each in sorted(folder.glob("seed-*"))]


def means(records):
    return [record.final.mean for record in records]


def rows(game):
    score = read_json(RECORDS / f"fitted-{game}.json", Score, "score")
    objects = {kind: each.f1 for kind, each in score.kinds.items() if kind != "wall"}
    worst, ram = min(objects, key=objects.get), score.ram
    seeing = [
        f"{score.overall.f1:.3f}",
        f"{objects[worst]:.3f}" + f" `{worst}`" * (objects[worst] < 1),
        f"{score.overall.centroid_error:.2f}",
        *(f"{score.relations[name].same_frames:.1%}" for name in ("paper", "rich")),
        f"{ram.near} of {ram.alive}",
        f"{ram.ghosts} of {ram.dying}",
    ]
    fitted = means(runs(RECORDS / "fitted-runs" / game))
    described = means(runs(ROOT / f"results/runs/rq-net-400k-{game}"))
    playing = [
        *(
            f"{mean(each):,.0f} ({min(each):,.0f} to {max(each):,.0f})"
            for each in (fitted, described)
        ),
        f"{mean(fitted) / mean(described):.2f}",
    ]
    return [f"| `{game}` | {' | '.join(cells)} |" for cells in (seeing, playing)]


@pytest.mark.parametrize("game", GAMES)
def test_the_tables_quote_the_records(game):
    assert [row for row in rows(game) if row not in DETECTORS] == []


@pytest.mark.parametrize("game", GAMES)
def test_the_runs_differ_only_in_their_detector_which_is_kept(game):
    folder = RECORDS / "fitted-runs" / game
    digest = sha256((folder / f"fitted-{game}.toml").read_bytes()).hexdigest()[:16]
    pairs = list(zip(runs(folder), runs(ROOT / f"results/runs/rq-net-400k-{game}"), strict=False))
    assert len(pairs) == len(runs(folder)) == (5 if game == "space_invaders" else 3)
    for fitted, described in pairs:
        assert fitted.parts["detector"] == f"file-v{digest}"
        assert replace(fitted.settings, detector="fast") == described.settings


def test_the_new_games_page_runs_and_quotes_its_records(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples/asterix", "examples/asterix")
    assert Path("examples/asterix/asterix.toml").read_text("utf-8") in NEW_GAME
    for block in re.findall("```sh\n(.*?)```", NEW_GAME, re.S):
        for line in block.replace("200k", "5k").splitlines():
            program, *arguments = line.split()
            if program == "cp":
                shutil.copytree(*arguments[1:], dirs_exist_ok=True)
            else:
                assert main(arguments) == 0
    printed = capsys.readouterr().out
    assert re.search(r"all objects +79 +79( +1\.000){3}", printed)
    assert "F1 is 1.000 on the 79 objects" in NEW_GAME
    assert "Mean 260.0" in printed
    assert "| random | 260 |" in NEW_GAME
    kept = RECORDS / "fitted-runs/asterix"
    assert (
        Path("asterix-detector.toml").read_bytes() == (kept / "asterix-detector.toml").read_bytes()
    )
    assert "; ".join(f"{each:,.0f}" for each in means(runs(kept))) in NEW_GAME
