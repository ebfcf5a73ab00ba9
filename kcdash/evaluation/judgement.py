"""A KC model's verdict against its rival and the baselines, in an instructor's words."""

from dataclasses import dataclass

from kcdash.evaluation.error_difference import ErrorDifference
from kcdash.evaluation.transfer.comparison import Difference
from kcdash.words import count, listed

TRANSFER_EXPLAINED = (
    "Good KCs show transfer: students who did well on a KC's earlier questions do better on its next one "
    "than their overall record predicts."
)
TUNED_CAVEAT = (
    "This model was sized or edited in an earlier kcdash with every student's score in view, so the score "
    "may flatter it. Next term's students would be a fair test."
)
CLEAR_AIC_GAP = 10  # the customary gap beyond which the model with the higher AIC has no support


@dataclass(frozen=True)
class ModelScore:
    """One row of a verdict's table."""

    name: str
    kcs: int
    transfer: float  # in nats per 1,000 responses, with its 95% interval
    low: float
    high: float
    aic: float  # DataShop's, which are always on all students
    bic: float
    lead: Difference  # of the judged model over this one


@dataclass(frozen=True)
class SecondOpinion(ErrorDifference):
    """afm-shrunk's error on unseen questions, on the same responses."""

    rmse: float
    rival_rmse: float


@dataclass(frozen=True)
class Judgement(Difference):
    """A model's lead over its rival, with the other models that were scored on the same responses."""

    table: tuple[ModelScore, ...]  # the model, the rival, other saved models, then the baselines
    course_order: ModelScore
    left_out: tuple[str, ...]  # saved models that cannot be scored on these responses
    basis: str  # sentences on whose responses they are
    on_test_students: bool
    covers_all: bool  # whether each model is scored on all that it covers, as it would be in DataShop
    tuned: bool
    students_needed: int  # in the whole course, for a verdict; 0 if there is one
    terms_needed: int  # of the present size
    error: SecondOpinion | None  # None if not asked for, or with too few questions to hold some out

    @property
    def model(self) -> str:
        return self.table[0].name

    @property
    def rival(self) -> str:
        return self.table[1].name

    @property
    def transfer(self) -> float:
        return self.table[0].transfer

    @property
    def rival_transfer(self) -> float:
        return self.table[1].transfer

    @property
    def rmse(self) -> float | None:
        """The model's error on unseen questions."""
        return self.error.rmse if self.error else None

    @property
    def too_small(self) -> bool:
        """Whether the answers show nothing of any of the models, so that their figures would be noise."""
        return self.outcome == "too few answers to tell" and not any(
            row.low or row.lead.outcome in ("better", "worse") for row in self.table
        )

    @property
    def sentence(self) -> str:
        if self.too_small and self.rival == self.course_order.name:  # nothing else will say what that is
            meaning = "which merely groups questions by when they were asked"
            return f"There are too few answers to tell {self.model} from {self.rival}, {meaning}."
        if self.outcome == "too few answers to tell":
            return f"There are too few answers to tell {self.model} and {self.rival} apart."
        if self.outcome == "too close to tell":
            return f"There is no real difference between {self.model} and {self.rival}."
        return f"{self.model} explains your students {self.outcome} than {self.rival}."

    def finding(self, row: ModelScore) -> str:
        """The verdict against one row of the table, in a few words."""
        if row.lead.outcome in ("better", "worse"):
            return f"{self.model} is {row.lead.outcome}"
        words = "No real difference" if row.lead.outcome == "too close to tell" else "Too few answers to tell"
        return "" if row.name == self.model else words

    @property
    def what_it_would_take(self) -> str:
        """Empty if there is a verdict."""
        if not self.students_needed:
            return ""
        terms = count(self.terms_needed, "term")
        return f"It would take about {count(self.students_needed, 'student')} or more: {terms} of this size."

    @property
    def figures(self) -> str:
        ours, theirs = (f"{row.transfer:.2f} for {row.name}" for row in self.table[:2])
        return f"Transfer is {ours} and {theirs}."

    @property
    def baseline_sentence(self) -> str:
        order = self.course_order
        how, gain = "into stretches", "no transfer"
        if round(order.transfer, 2):
            how, gain = f"into {order.kcs} stretches", f"{order.transfer:.2f}"
        finding = {
            "better": f"and {self.model} beats that.",
            "worse": f"which beats {self.model}: students rise and fall more by unit than by these KCs.",
        }.get(order.lead.outcome, f"and {self.model} does not clearly beat that.")
        return f"Cutting the course's order {how}, without reading a question, gives {gain}, {finding}"

    @property
    def datashop_opinion(self) -> str:
        """Empty unless DataShop's AIC or BIC clearly favours a model that the verdict does not."""
        ours, theirs = self.table[:2]
        found = []
        for name, own, other in (("AIC", ours.aic, theirs.aic), ("BIC", ours.bic, theirs.bic)):
            favoured, outcome = (ours, "better") if own < other else (theirs, "worse")
            if abs(own - other) > CLEAR_AIC_GAP and outcome != self.outcome:
                figures = f"{min(own, other):,.0f} against {max(own, other):,.0f}"
                found.append(f"{name} favours {favoured.name} ({figures})")
        if not found:
            return ""
        verb = "take a side" if self.outcome == "too few answers to tell" else "disagree"
        return (
            f"DataShop's figures {verb}: {listed(found)}. They ask something else. DataShop's AFM knows a "
            "question only by its KCs, so it rewards KCs that tell hard questions from easy ones, skill or "
            "no skill. Transfer allows for each question's difficulty first."
        )

    @property
    def table_notes(self) -> str:
        """What a reader of the table needs to know."""
        notes = [
            "Transfer is a gain in log likelihood for each 1,000 responses, and higher is better.",
            "AIC and BIC are DataShop's, on all students, and lower is better."
            if self.covers_all
            else "AIC and BIC are on all students, and lower is better. DataShop itself would use each "
            "model's own responses, where they cannot be compared.",
            f"Shuffled deals out the KCs of {self.model} at random, and Course-order is the best of "
            "several cuts of the course's order.",
        ]
        if self.left_out:
            notes.append(f"To see {listed(self.left_out)}, judge against it: it needs other responses.")
        return " ".join(notes)

    @property
    def second_opinion(self) -> str:
        if self.error is None:
            return "There is no second opinion, since that needs answers to at least three questions."
        figures = f"({self.error.rmse:.4f} against {self.error.rival_rmse:.4f})"
        if self.error.outcome == "too close to tell":
            return f"A second opinion, the error on unseen questions, cannot tell the two apart {figures}."
        lower = "lower" if self.error.outcome == "better" else "higher"
        finding = f"the error of {self.model} on unseen questions is {lower} {figures}."
        if self.error.outcome == self.outcome:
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
        lines = [self.sentence, self.what_it_would_take]
        if not self.too_small:
            lines += [self.figures, self.basis, self.baseline_sentence, self.datashop_opinion]
            lines += [self.second_opinion if self.error else "", self.caveat]
        return "\n".join(filter(None, lines))
