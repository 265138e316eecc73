"""What the page may choose from. Files come from the command line, and go by a label after it."""

import argparse
import secrets
from pathlib import Path
from typing import Any

from ..analysis.display import title_of
from ..base.errors import InputError, brief
from ..cli.play.opponent import opponent_options, people_of
from ..evaluators.registry import evaluator_names
from ..games.game import AnyGame
from ..games.plugins import installed_names
from ..games.registry import built_in_games, load_game, split_spec
from ..games.state import State
from ..search.options import find_option
from ..search.player import Player
from ..training.matchbox_opponents import evaluator_spec, matchbox_names


class Menu:
    def __init__(self, given: argparse.Namespace) -> None:
        options, game = opponent_options(given)
        State.start(game, given.fen)
        people = people_of(given.side, game)
        wanted = options["Evaluator"]
        player = Player(options | {"Evaluator": evaluator_spec(wanted, game)})
        player.prepare(0)  # the compiler works while the browser opens
        self.options = options | {"Evaluator": "auto", "Search": "auto"}

        self._sources = {name: name for name in built_in_games() + installed_names("anyply.games")}
        self._sources[game.name.lower()] = split_spec(options["Game"])[0]
        self._first_game, self.own_evaluators = game, {}
        label = wanted.lower()
        if label not in self.evaluators(game):
            label = Path(wanted).name
            self.own_evaluators[label] = wanted
        opponent = {
            "level": int(options["Level"]),
            "evaluator": label,
            "search": player.options["Search"],
        }
        players = [opponent | {"kind": "person" if it in people else "engine"} for it in (0, 1)]
        self._opening = {
            "launch": secrets.token_hex(8),  # a page keeps its game for as long as this stays
            "asks_first": given.game is None,
            "setup": {
                "game": game.spec,
                "fen": given.fen,
                "players": players,
                "movetime": given.movetime,
                "count": 1,
                "opening": 0,
            },
        }

    def catalogue(self) -> dict[str, Any]:
        games = [
            {
                "name": game.name,
                "title": title_of(game),
                "sides": game.sides,
                "parameters": {field.name: field.default for field in game.parameters()},
                "choices": {it.name: it.metadata.get("choices") for it in game.parameters()},
                "evaluators": self.evaluators(game),
            }
            for game in self._games()
        ]
        return self._opening | {"games": games, "searches": find_option("Search").choices}

    def _games(self) -> list[AnyGame]:
        games = []
        for source in self._sources.values():
            try:
                games.append(load_game(source, trusted=False))
            except InputError:  # one broken package must not hide the other games
                continue
        return games

    def evaluators(self, game: AnyGame) -> list[str]:
        own = self.own_evaluators if game.name == self._first_game.name else {}
        return ["auto", *own, *evaluator_names(game), *matchbox_names(game)]

    def game_spec(self, spec: str) -> str:
        name, _, parameters = spec.partition(":")
        source = self._sources.get(name.strip().lower())
        if source is None or ".py" in parameters.lower():
            raise InputError(
                f"no game is called '{brief(spec)}'; there are {', '.join(self._sources)}"
            )
        return f"{source}:{parameters}"

    def evaluator_spec(self, label: str, game: AnyGame) -> str:
        if label not in (known := self.evaluators(game)):
            raise InputError(
                f"no evaluator is called '{brief(label)}'; there are {', '.join(known)}"
            )
        return self.own_evaluators.get(label) or evaluator_spec(label, game)
