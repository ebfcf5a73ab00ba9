"""A KC model's verdicts against its rival and the baselines, in an instructor's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from kcdash.domain.kc_model import Origin
from kcdash.evaluation.verdict import Verdict

TUNED_CAVEAT = (
    "This model was edited or sized with its score in view, so the score may flatter it. Next term's "
    "students and questions would be a fair test."
)


@dataclass(frozen=True)
class Comparison(Verdict):
    """The verdict against one other model, on the responses that the two share."""

    rival: str
    origin: Origin  # the rival's
    rmse: float
    rival_rmse: float
    rows: int
    questions: int


@dataclass(frozen=True)
class Judgement(Comparison):
    """The comparison with the chosen rival, and those with the baselines."""

    model: str
    tuned: bool
    baselines: tuple[Comparison, ...]  # but for the rival, if that is one

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return (self, *self.baselines)

    @property
    def sentence(self) -> str:
        if self.outcome == "too close to tell":
            return (
                f"On questions they have not seen, {self.model} and {self.rival} are too close to tell apart."
            )
        return f"On questions it has not seen, {self.model} predicts {self.outcome} than {self.rival}."

    @property
    def baseline_sentence(self) -> str:
        phrases = {"better": "beats", "too close to tell": "cannot be told apart from", "worse": "loses to"}
        clauses = [
            f"{phrase} {_listed(names)}"
            for outcome, phrase in phrases.items()
            if (names := [baseline.rival for baseline in self.baselines if baseline.outcome == outcome])
        ]
        return f"Of the baselines, which read no question, it {'; it '.join(clauses)}."

    @property
    def caveat(self) -> str:
        return TUNED_CAVEAT if self.tuned else ""


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
