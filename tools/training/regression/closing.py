"""What both recipes share: they end with a short match, which shows what the model has gained."""

import functools
from abc import abstractmethod

from ....evaluators.registry import EvaluatorSource, evaluator_files
from ....evaluators.weights import weights_kind
from ...parallel.jobs import Workers
from ..rounds import Budget, Conclusion, Learner
from ..settings import RegressionSettings
from ..trial import Trial

_MATCH_SHARE = 0.04  # of the time


class LinearLearner(Learner):
    settings: RegressionSettings

    compresses = True

    def __init__(self, settings: RegressionSettings) -> None:
        super().__init__(settings)
        self.kind = weights_kind(self.game, "regression")
        self.reads = [*settings.files, *evaluator_files(self.game, settings.start)]
        self.budget = Budget.of(settings.games, settings.minutes)

    @property
    def training_seconds(self) -> float:
        return self.budget.seconds * (1 - _MATCH_SHARE if self.settings.match else 1)

    @abstractmethod
    def closing_match(self, model: EvaluatorSource) -> tuple[str, Trial]:
        """The opponent's name, and the match."""

    def conclude(self, workers: Workers) -> Conclusion:
        text, games = str(self.last_round), self.settings.match
        if not games:
            return Conclusion(text)
        opponent, trial = self.closing_match(self.settings.path.absolute())
        on_games = functools.partial(self.settings.listener.update, "closing match", total=games)
        deadline = self.deadline(_MATCH_SHARE * self.budget.seconds)
        found = trial.play(games, workers, deadline, on_games=on_games)
        text += f"\nagainst {opponent}, {found.games} games at depth {trial.ours.limits.depth}"
        return Conclusion(f"{text}: {found}", opponent, found.games, found.score)
