"""Evolution as a learner: a round is a generation. The weights file is also the checkpoint."""

from collections.abc import Mapping
from typing import Any

from ....base.arguments import argument, file_names
from ....base.errors import InputError, UsageError, counted, error_context
from ....base.files import user_path
from ....evaluators.evaluator import Evaluator
from ....evaluators.net.layers import Network
from ....evaluators.registry import (
    evaluator_files,
    evaluator_identity,
    load_evaluator,
    shipped_path,
)
from ....evaluators.weights import Weights, read_weights, weights_kind
from ....jit.call import compile_all
from ....search.limits import Limits
from ...parallel.jobs import Workers
from ..rounds import Budget, Conclusion, Learner, Round, TrainingResult, train_in_rounds
from ..settings import EvolveSettings
from ..trial import Trial, engine
from .classic import Classic
from .recipe import Breed, Recipe
from .strategy import Strategy

_RECIPES: dict[str, type[Recipe]] = {"strategy": Strategy, "classic": Classic}
_SHAPE = ("recipe", "layers", "activation", "history")  # taken from a net that a run starts from
_TEST_GAMES = 100


def train(settings: EvolveSettings) -> TrainingResult:
    return train_in_rounds(Evolution(settings))


class Evolution(Learner):
    settings: EvolveSettings

    round_name = "generation"
    seconds_between_saves = 3

    def __init__(self, settings: EvolveSettings) -> None:
        super().__init__(settings)
        game, names = self.game, file_names("start", settings.start)
        self._starts = [shipped_path(game, it) if it == "net" else user_path(it) for it in names]
        self.kind, self.checkpoint = weights_kind(game, "net", "move_net"), settings.path
        self.reads = [*self._starts, *evaluator_files(game, settings.opponent)]
        self.budget = Budget.of(settings.games, settings.minutes, settings.generations)

    def begin(self, stored: Weights | None) -> dict[str, Any]:
        """What is not chosen is as it was in the stored run, or in the nets that it starts from."""
        chosen, saved = self.settings.chosen_terms(), []
        if stored:
            with error_context(f"cannot resume {self.settings.path}"):
                chosen = _breed_of(stored)._asdict() | chosen
        for path in [] if stored else self._starts:
            weights = read_weights(path, self.game)
            with error_context(f"cannot start from {path}"):
                for name in _SHAPE:
                    value = getattr(_breed_of(weights), name)
                    if chosen.setdefault(name, value) != value:
                        raise InputError(f"it was made with {name} {value}, not {chosen[name]}")
                saved.append(Network.read(weights, self._recipe(chosen).inputs))
        self.recipe = recipe = self._recipe(chosen)
        if not stored:
            if recipe.settings.recipe != "classic" and recipe.settings.history != 1:
                raise UsageError(f"{argument('history')} is for {argument('recipe', 'classic')}")
            recipe.begin(saved)
        self.default_budget = recipe.default_budget
        opponent = self.settings.opponent or recipe.settings.opponent
        return recipe.settings._asdict() | self.evaluator_terms("opponent", opponent)

    def _recipe(self, chosen: Mapping[str, Any]) -> Recipe:
        kind = _RECIPES[chosen.get("recipe", "strategy")]
        breed = kind.defaults._replace(**chosen)
        # An opponent that only the stored file names may not be a Python file.
        is_trusted = self.settings.opponent is not None
        opponent = load_evaluator(breed.opponent, self.game, trusted=is_trusted)
        breed = breed._replace(opponent=evaluator_identity(breed.opponent))
        if not isinstance(opponent, Evaluator):
            raise InputError(f"{breed.opponent} gives no scores, so it cannot be the opponent")
        return kind(self.game, breed, self.seed, opponent)

    def restore(self, stored: Weights) -> None:
        recipe = self.recipe
        recipe.best = Network.read(stored, recipe.inputs)
        recipe.restore(stored)
        for index, found in enumerate(self.rounds):
            self.rounds[index] = found._replace(games=(index + 1) * recipe.games_per_generation)

    def compile(self) -> None:
        compile_all(self.recipe.calls(), self.say)
        self._test().compile()

    def next_round(self, workers: Workers) -> Round | None:
        done, last = len(self.rounds), self.last_round
        next_ends = last.seconds + last.seconds / max(done, 1)
        used = Budget(last.games, next_ends, done)
        if any(amount >= limit for amount, limit in zip(used, self.budget, strict=True)):
            return None
        self._leader = self.recipe.advance(done + 1, workers)
        score = self._test().play(_TEST_GAMES, workers).score
        games = last.games + self.recipe.games_per_generation
        progress = self.budget.progress(Budget(games, self.seconds, done + 1))
        self.settings.listener.update("evolving", *progress, counted(games, "game"))
        return Round(games, seconds=self.seconds, score=score)

    def _test(self) -> Trial:
        """Its openings are always the same."""
        recipe, env = self.recipe, self.recipe.env
        opponent = engine(env.opponent, Limits(depth=env.depth))
        return Trial(self.settings.game, recipe.engine(recipe.best), opponent, env.opening)

    def _against(self, score: float | None) -> str:
        breed = self.recipe.settings
        return f"{score:.0%} against {breed.opponent} at depth {breed.depth}"

    def describe(self, found: Round) -> str:
        return f"{self._leader} leads, {self._against(found.score)}"

    def conclude(self, workers: Workers) -> Conclusion:
        self.recipe.best = self.recipe.champion(workers)
        score = self._test().play(_TEST_GAMES, workers).score
        counts = counted(len(self.rounds), "generation"), counted(self.last_round.games, "game")
        text = f"{', '.join(counts)}, seed {self.seed}; it scores {self._against(score)}"
        return Conclusion(text, self.recipe.settings.opponent, _TEST_GAMES, score, is_changed=True)

    def weights(self) -> Weights:
        recipe = self.recipe
        settings = recipe.settings._asdict() | {"generations": len(self.rounds)}
        arrays = recipe.best.arrays() | recipe.checkpoint()
        return Weights(recipe.evaluator, self.game.spec, arrays, settings, self.command, self.seed)


def _breed_of(weights: Weights) -> Breed:
    kind = next((kind for kind in _RECIPES.values() if kind.evaluator == weights.evaluator), None)
    if kind is None:
        raise InputError("it is not from `anyply train evolve`")
    found = Breed._make(weights.settings.get(name) for name in Breed._fields)
    if list(map(type, found)) != list(map(type, kind.defaults)) or found.recipe not in _RECIPES:
        raise InputError("its header is damaged")
    return found
