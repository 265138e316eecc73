"""The real lichess-bot and lidraughts-bot, set up by the manual's recipes, on a stand-in site."""

import contextlib
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from site_support import TOKEN, ChessReferee, DraughtsReferee, Site

from anyply.base.process_tree import ProcessTree
from support import ROOT, anyply, posix_only

PATIENCE = 120  # a bot that hangs leaves the engine pondering
yaml = pytest.importorskip("yaml")
pytestmark = posix_only


def merge(config, changes):
    for key, value in changes.items():
        if isinstance(value, dict) and key in config:
            merge(config[key], value)
        else:
            config[key] = value


@contextlib.contextmanager
def running(name, referee, folder, changes):
    """The bot's default configuration, then the recipe, then what keeps it short and local."""
    variable = "ANYPLY_" + name.upper().replace("-", "_")
    if variable not in os.environ:
        pytest.skip(f"set {variable} to a clone of {name} that has its requirements in venv/")
    home = Path(os.environ[variable]).resolve()
    config = yaml.safe_load((home / "config.yml.default").read_text())
    manual = (ROOT / "docs/guis.md").read_text("utf-8")
    merge(config, yaml.safe_load(re.search(rf"(?s)```yaml\n# {name}\n(.*?)```", manual)[1]))
    engine = {"dir": os.path.dirname(sys.executable), "working_dir": str(folder)}
    assert Path(engine["dir"], config["engine"]["name"]).exists(), "install anyply again"
    site, log = Site(referee), folder / "log"
    merge(config, {"url": site.url, "token": TOKEN, "abort_time": PATIENCE, "engine": engine})
    merge(config, changes)
    for source in config["engine"].get("online_moves", {}).values():
        if isinstance(source, dict):
            source["enabled"] = False
    config["matchmaking"] = {"allow_matchmaking": False}
    (folder / "config.yml").write_text(yaml.safe_dump(config))
    bot = ProcessTree(
        [home / "venv/bin/python", home / f"{name}.py", "-v", "-l", log],
        cwd=folder,
        env=os.environ | {"no_proxy": "*"},
        stdout=subprocess.DEVNULL,
    )
    try:
        yield site, log
    finally:
        bot.kill()
        site.shutdown()
        site.server_close()


@pytest.fixture(scope="module")
def lichess(tmp_path_factory):
    options = {"Threads": 1, "go_commands": {"movetime": 30}}
    changes = {"engine": {"uci_options": options}}
    with running("lichess-bot", ChessReferee, tmp_path_factory.mktemp("bot"), changes) as found:
        yield found


@pytest.fixture(scope="module")
def lidraughts(tmp_path_factory):
    changes = {"engine": {"hub_options": {"go_commands": {"movetime": 30}}}}
    folder = tmp_path_factory.mktemp("bot")
    with running("lidraughts-bot", DraughtsReferee, folder, changes) as found:
        yield found


def check_game(site, log, *terms):
    game = site.challenge(*terms)
    assert game.outcome.get(timeout=PATIENCE) == "finished"
    assert game.referee.turn() != game.colour  # the random mover has no move
    text = log.read_text()
    assert "go ponder" in text and not re.findall(r".*(?:Traceback|ERROR|>> .*error).*", text)


@pytest.mark.parametrize(
    "terms",
    [
        ("standard", "white"),
        ("chess960", "black", "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w KQkq - 0 1"),
        ("fromPosition", "black", "r3k2r/pp4pp/8/8/3pP3/8/PP4PP/R3K2R b KQkq e3 0 20"),
    ],
    ids=lambda terms: terms[0],
)
def test_lichess_bot_plays_a_whole_game(lichess, terms):
    anyply("warm", "chess", "chess:variant=960")
    check_game(*lichess, *terms)


@pytest.mark.parametrize(
    "terms",
    [
        ("standard", "white"),
        ("fromPosition", "black", "B:W31,32,33,34,45:B6,7,8,9,10,11,K1"),
        ("russian", "black"),
        ("brazilian", "white"),
    ],
    ids=lambda terms: terms[0],
)
def test_lidraughts_bot_plays_a_whole_game(lidraughts, terms):
    anyply("warm", "draughts", "draughts:variant=russian", "draughts:variant=brazilian")
    check_game(*lidraughts, *terms)


def test_lidraughts_bot_declines_other_variants(lidraughts):
    site, _ = lidraughts
    for variant in "frisian", "frysk", "antidraughts", "breakthrough":
        assert site.challenge(variant, "white").outcome.get(timeout=PATIENCE) == "decline"


def test_a_bot_that_accepts_another_variant_is_told_why_it_gets_no_move(tmp_path):
    changes = {"challenge": {"variants": ["antidraughts"]}}
    with running("lidraughts-bot", DraughtsReferee, tmp_path, changes) as (site, log):
        game, deadline = site.challenge("antidraughts", "white"), time.monotonic() + PATIENCE
        while not (log.exists() and re.search(r">> .* done", log.read_text())):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert re.search("WARNING.*the variant 'losing' is not supported", log.read_text())
        assert game.moves == [] and "done move" not in log.read_text()
