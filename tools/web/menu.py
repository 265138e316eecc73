"""The games and evaluators that the page may choose. It knows a file only by a label."""

import contextlib
import json
from pathlib import Path
from typing import Any

from ...base.errors import InputError, brief
from ...evaluators.registry import evaluator_names
from ...games.game import AnyGame, part_of
from ...games.parts.customs import Customs
from ...games.plugins import installed_names
from ...games.registry import built_in_games, load_game, split_spec
from ...search.options import NO_FILE, find_option
from ...search.tunables import without_fields
from ..playing.display import title_of
from ..playing.opponent import DEFAULT_LEVEL, GameSetup, OpponentSettings
from ..training.matchbox.opponents import evaluator_spec, matchbox_names


class Menu:
    def __init__(self, setup: GameSetup, settings: OpponentSettings) -> None:
        options, game = setup.player.options, setup.start.game
        self.options = without_fields(options) | {
            "Evaluator": "auto",
            "Search": "auto",
            "Agent": NO_FILE,
        }
        self._sources = {name: name for name in built_in_games() + installed_names("anyply.games")}
        self._sources[game.name.lower()] = split_spec(options["Game"])[0]
        self.first_game = game
        self.evaluator_files: dict[str, str] = {}
        self.agent_files: dict[str, str] = {}  # the page offers them among the evaluators
        label = setup.evaluator.lower()
        if label not in self.evaluators(game):
            label = Path(setup.evaluator).name
            self.evaluator_files[label] = setup.evaluator
        if setup.player.agent:
            label = f"agent {Path(options['Agent']).stem}"
            self.agent_files[label] = options["Agent"]
        engine = {"level": int(options["Level"]), "evaluator": label, "search": options["Search"]}
        kinds = ["person" if index in setup.human_sides else "engine" for index in (0, 1)]
        self._initial = {
            # The page goes on with its last game only if the same was asked for.
            "launch": json.dumps(
                [game.spec, settings.side, settings.fen, engine, settings.movetime]
            ),
            "default_level": DEFAULT_LEVEL,
            "asks_first": settings.game is None,  # it opens with its dialog for a new game
            "setup": {
                "game": game.spec,
                "fen": settings.fen,
                "players": [engine | {"kind": kind} for kind in kinds],
                "movetime": settings.movetime,
                "count": 1,
                "opening": 0,
            },
        }

    def catalogue(self) -> dict[str, Any]:
        games = [
            {
                "name": game.name,
                "spec": game.spec,
                "title": title_of(game),
                **self.offer(game),
                "parameters": _describe_parameters(game),
            }
            for game in self.games()
        ]
        return self._initial | {"games": games, "searches": find_option("Search").choices}

    def offer(self, game: AnyGame) -> dict[str, Any]:
        """The choices that depend on the game's parameters."""
        return {
            "sides": game.sides,
            "evaluators": self.evaluators(game),
            "customary": part_of(game, Customs).customary_values(),
        }

    def games(self) -> list[AnyGame]:
        """Each game, in each form that players have a name for."""
        games = []
        for source in self._sources.values():
            with contextlib.suppress(InputError):  # a broken package must not hide the other games
                titles = part_of(load_game(source, trusted=False), Customs).titles
                for values in titles.values() or [{}]:
                    settings = ",".join(f"{key}={value}" for key, value in values.items())
                    games.append(load_game(f"{source}:{settings}", trusted=False))
        return games

    def evaluators(self, game: AnyGame) -> list[str]:
        files = self.evaluator_files if game.name == self.first_game.name else {}
        return ["auto", *self.agent_files, *files, *evaluator_names(game), *matchbox_names(game)]

    def game_spec(self, spec: str) -> str:
        name, _, parameters = spec.partition(":")
        source = self._sources.get(name.strip().lower())
        if source is None or ".py" in parameters.lower():
            known = ", ".join(self._sources)
            raise InputError(f"no game is called '{brief(spec)}'; there are {known}")
        return f"{source}:{parameters}"

    def evaluator_spec(self, label: str, game: AnyGame) -> str:
        if label not in self.evaluators(game):
            known = ", ".join(self.evaluators(game))
            raise InputError(f"no evaluator is called '{brief(label)}'; there are {known}")
        if label in self.agent_files:
            return "auto"
        return self.evaluator_files.get(label) or evaluator_spec(label, game)


def _describe_parameters(game: AnyGame) -> list[dict[str, Any]]:
    """The usual ones first. `choices` has each value's text and its name."""
    customs = part_of(game, Customs)
    fields = {field.name: field for field in game.parameters()}
    described = []
    for key in dict.fromkeys([*customs.usual_parameters, *fields]):
        value = getattr(game, key)
        choices = {str(it): str(it) for it in fields[key].metadata.get("choices", ())}
        if isinstance(value, bool):
            choices = {"true": "Yes", "false": "No"}
        described.append(
            {
                "key": key,
                "value": value,
                "choices": list((customs.usual_parameters.get(key) or choices).items()),
                "is_usual": key in customs.usual_parameters,
                "is_in_title": any(key in values for values in customs.titles.values()),
            }
        )
    return described
