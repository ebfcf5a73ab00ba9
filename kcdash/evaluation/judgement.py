"""A KC model's verdicts against its rival and the baselines, in an instructor's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from kcdash.evaluation.baselines import COURSE_ORDER, SHUFFLED, SINGLE_KC
from kcdash.evaluation.error_difference import ErrorDifference
from kcdash.evaluation.transfer.comparison import Difference
from kcdash.evaluation.transfer.results import Band
from kcdash.words import count, listed

TRANSFER_EXPLAINED = (
    "Good KCs show transfer: students who did well on a KC's earlier questions do better on its next one "
    "than their overall record predicts."
)
BASELINE_MEANINGS = {
    SHUFFLED: "gives this model's KCs to its questions at random",
    SINGLE_KC: "treats the course as one skill",
    COURSE_ORDER: "cuts the course into ten stretches",
}
BASELINES_EXPLAINED = (
    " ".join(f"{name} {meaning}." for name, meaning in BASELINE_MEANINGS.items())
    + " Transfer counts only what goes beyond those last two."
)
TUNED_CAVEAT = (
    "This model was sized or edited in an earlier kcdash with every student's score in view, so the score "
    "may flatter it. Next term's students would be a fair test."
)


def baseline_meaning(name: str) -> str:
    """`name` may have the suffix that tells a baseline from a saved model."""
    meaning = BASELINE_MEANINGS[name.removesuffix(" (baseline)")]
    return f"{name} is a baseline that reads no question: it {meaning}."


@dataclass(frozen=True)
class Comparison(Difference):
    """A model's transfer against one other model's, on the responses that the two share."""

    rival: str
    transfer: float  # in nats per 1,000 responses
    rival_transfer: float
    on_test_students: bool  # because the drafting students shaped one of the two


@dataclass(frozen=True)
class SecondOpinion(ErrorDifference):
    """afm-shrunk's error on unseen questions, on the same responses."""

    rmse: float
    rival_rmse: float
    questions: int


@dataclass(frozen=True)
class Judgement(Comparison):
    """The comparison with the chosen rival, and those with the baselines."""

    model: str
    tuned: bool
    rival_is_baseline: bool
    terms: str  # which terms and scoring rules the responses follow; empty if there is no choice
    baselines: tuple[Comparison, ...]  # but for the rival, if that is one
    error: SecondOpinion | None  # None if not asked for, or with too few questions to hold some out
    bands: Sequence[Band]
    rival_bands: Sequence[Band]

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return (self, *self.baselines)

    @property
    def closest_baseline(self) -> Comparison:
        """The baseline against which the model's evidence is weakest."""
        return min(self.baselines, key=lambda baseline: baseline.evidence)

    @property
    def rmse(self) -> float | None:
        """The model's error on unseen questions."""
        return self.error.rmse if self.error else None

    @property
    def sentence(self) -> str:
        if self.outcome == "too few answers to tell":
            return f"There are too few answers to tell {self.model} and {self.rival} apart."
        if self.outcome == "too close to tell":
            return f"{self.model} and {self.rival} are too close to tell apart."
        return f"{self.model} explains your students {self.outcome} than {self.rival}."

    @property
    def basis(self) -> str:
        """The two figures, and whose answers they rest on."""
        figures = f"{self.transfer:.2f} for {self.model} and {self.rival_transfer:.2f} for {self.rival}"
        students = count(self.students, "test student" if self.on_test_students else "student")
        clean = ", whose answers shaped neither model" if self.on_test_students else ""
        answers = f"{count(self.responses, 'response')} by {students}{clean}"
        meaning = baseline_meaning(self.rival) if self.rival_is_baseline else ""
        return " ".join(filter(None, [f"Transfer is {figures}, on {answers}.", meaning, self.terms]))

    @property
    def baseline_sentence(self) -> str:
        def names(*outcomes: str) -> list[str]:
            return [baseline.rival for baseline in self.baselines if baseline.outcome in outcomes]

        verbs = {
            "beats": names("better"),
            "cannot be told apart from": names("too close to tell", "too few answers to tell"),
            "loses to": names("worse"),
        }
        clauses = [f"{verb} {listed(rivals)}" for verb, rivals in verbs.items() if rivals]
        return f"Of the baselines, which read no question, it {'; it '.join(clauses)}."

    @property
    def disputed(self) -> bool:
        """Whether the second opinion names a winner that the verdict does not."""
        return self.error is not None and self.error.outcome not in (self.outcome, "too close to tell")

    @property
    def second_opinion(self) -> str:
        if self.error is None:
            return "There is no second opinion, since that needs answers to at least three questions."
        figures = f"({self.error.rmse:.4f} against {self.error.rival_rmse:.4f})"
        if self.error.outcome == "too close to tell":
            return f"A second opinion, the error on unseen questions, cannot tell the two apart {figures}."
        lower = "lower" if self.error.outcome == "better" else "higher"
        finding = f"the error of {self.model} on unseen questions is {lower} {figures}."
        if not self.disputed:
            return f"A second opinion agrees: {finding}"
        return (
            f"A second opinion disagrees: {finding} That test rewards grouping questions that are equally "
            "hard, whether or not they need the same skill, so the verdict rests on transfer."
        )

    @property
    def caveat(self) -> str:
        return TUNED_CAVEAT if self.tuned else ""

    @property
    def summary(self) -> str:
        """All the sentences, a line each."""
        lines = [self.sentence, self.basis, self.baseline_sentence, self.second_opinion, self.caveat]
        return "\n".join(filter(None, lines))
