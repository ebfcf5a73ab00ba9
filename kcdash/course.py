"""The public API, which the pages, the command line and notebooks all call.

Each step is imported on first use, so that opening a course does not wait for NumPy or torch.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kcdash.progress import Progress, portion, silent

if TYPE_CHECKING:
    import pandas as pd

    from kcdash.content.content import Content
    from kcdash.content.pictures import Pictures
    from kcdash.curation.edited_table import EditedTable
    from kcdash.curation.review import Review
    from kcdash.curation.studio import Studio
    from kcdash.domain.kc_model import KCModel
    from kcdash.domain.scoring_rules import ScoringRules
    from kcdash.domain.term import Term
    from kcdash.drafting.atlas import Atlas
    from kcdash.drafting.clusters import Clusters
    from kcdash.drafting.extraction.extraction import Extraction
    from kcdash.drafting.naming import Naming
    from kcdash.drafting.objectives.objectives import Objectives
    from kcdash.drafting.skill_lists.model_tagging import ModelTagging
    from kcdash.drafting.skill_lists.skill_list import SkillList
    from kcdash.drafting.working_model import WorkingModel
    from kcdash.embeddings.embeddings import Embeddings
    from kcdash.evaluation.scores import Scores
    from kcdash.exporting.exports import Exports
    from kcdash.exporting.paper import PaperResults
    from kcdash.importing.importing import ImportReport
    from kcdash.importing.sources import SourceSummary
    from kcdash.insights.insights import Insights
    from kcdash.insights.questions import QuestionChecks
    from kcdash.llm.endpoint import Endpoint
    from kcdash.store.cache import Watch
    from kcdash.store.kc_models import ModelSummary


class Course:
    """One dataset with all the work done on it, kept in one DuckDB file."""

    def __init__(self, path: str | Path, *, create: bool = False) -> None:
        from kcdash.store.database import Store

        self.store = Store.at(Path(path), create=create)
        self.path = self.store.path
        self.name = self.path.stem

    @property
    def simulated(self) -> bool:
        """Whether the students are simulated, as the sample's are."""
        from kcdash.store import summary

        return summary.simulated(self.store)

    @property
    def has_raw_kcs(self) -> bool:
        """Whether any question has raw KCs."""
        from kcdash.store import summary

        return summary.has_raw_kcs(self.store)

    def import_files(
        self,
        files: Sequence[str | Path],
        *,
        columns: Mapping[str, str | None] | None = None,
        encoding: str | Mapping[str, str] | None = None,
        as_questions: bool = False,
        add: bool = False,
        replace: bool = False,
        same_quiz: bool | None = None,
        term: int | str | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> ImportReport:
        """Add any mix of supported files, all or nothing. With `dry_run`, only report what that would do.

        `columns` names a plain response table's columns by role, and `as_questions` says that a table which
        could be either holds questions. `encoding` is that of all files, or of each by name. `term` puts the
        responses in that term, by number or name or "new", and not where the calendar would.

        A file that may be from another course raises `ForeignFile`: `add` or `term` adds it all the same, and
        `replace` sets the course's responses aside for it. `same_quiz` answers `UnclearQuiz`.
        """
        from kcdash.importing.formats.reading import read_files
        from kcdash.importing.importing import save
        from kcdash.importing.staging import Decisions

        paths, reading = [Path(file) for file in files], portion(progress, 0, 0.85)
        read = read_files(
            paths, columns=columns, encoding=encoding, as_questions=as_questions, progress=reading
        )
        decisions = Decisions(add or term is not None, replace, same_quiz)
        return save(
            self.store, read, decisions, term=term, dry_run=dry_run, progress=portion(progress, 0.85, 1)
        )

    def sources(self) -> list[SourceSummary]:
        """Every imported file with what it brought, oldest first."""
        from kcdash.importing import sources

        return sources.summaries(self.store)

    def remove_source(self, name: str) -> list[str]:
        """Make the course what it would be without a file, keeping all edits. Returns what changed."""
        from kcdash.importing import sources

        return sources.remove(self.store, name)

    def set_source_aside(self, name: str, aside: bool = True) -> list[str]:
        """Keep a file's responses out of every term, or bring them back. Returns what changed."""
        from kcdash.importing import sources

        return sources.set_aside(self.store, name, aside)

    def move_source(self, name: str, term: int | str) -> list[str]:
        """Put a file's responses in a term, by number or name or "new". Returns what changed."""
        from kcdash.importing import sources

        return sources.move(self.store, name, term)

    def terms(self) -> list[Term]:
        """The terms whose responses the course holds, oldest first."""
        from kcdash.store import terms

        return terms.load(self.store)

    def choose_terms(self, terms: Sequence[int | str] | None) -> None:
        """Score and export these terms, by number or name. None means whichever is newest."""
        from kcdash.importing.terms import choose

        choose(self.store, terms)

    def rules(self) -> ScoringRules:
        """How the marks of quizzes become right and wrong answers."""
        from kcdash.store import terms

        return terms.rules(self.store)

    def change_rules(self, **changes: Any) -> ScoringRules:
        """Change any of `right_from`, `attempts` and `blanks`. Returns the rules that then hold."""
        from dataclasses import replace

        from kcdash.store import terms

        with self.store.write():
            terms.save_rules(self.store, replace(self.rules(), **changes))
        return self.rules()

    def basis(self) -> str:
        """Sentences on which terms and rules the responses follow. Empty for one term without quizzes."""
        from kcdash.store import terms

        return terms.basis(self.store)

    def responses(self, terms: Sequence[int | str] | None = None) -> pd.DataFrame:
        """The responses that count, by student and in order, of these terms or else of those in use."""
        from kcdash.importing.terms import numbers
        from kcdash.store import responses

        return responses.frame(self.store, None if terms is None else numbers(self.store, terms))

    def info(self) -> dict[str, Any]:
        """Counts of students, items, responses, questions and matched items, and each model's KCs."""
        from kcdash.store.summary import info

        return info(self.store)

    def size(self) -> str:
        """A sentence that counts the questions, answers and students, and says of which term."""
        from kcdash.store import summary

        return summary.size(self.store)

    def items(self) -> pd.DataFrame:
        """One row for each item, indexed by item id."""
        from kcdash.store import items

        return items.load(self.store)

    def item_titles(self) -> pd.DataFrame:
        """A `title` by which an instructor will know each item, with `error_rate` and `responses`."""
        from kcdash.content.titles import item_titles

        return item_titles(self.store)

    def models(self) -> list[ModelSummary]:
        """Each KC model's name, origin and number of KCs, oldest first."""
        from kcdash.store import kc_models

        return kc_models.summaries(self.store)

    def default_model(self) -> str | None:
        """The name of the model to show first, or None if the course has none."""
        from kcdash.store import kc_models

        return kc_models.first_to_show(self.store)

    def model(self, name: str) -> KCModel:
        """The saved KC model of that name."""
        from kcdash.store import kc_models

        return kc_models.load(self.store, name)

    def add_model(self, model: KCModel) -> KCModel:
        """Save a KC model under a name that no other has."""
        from kcdash.store import kc_models

        return kc_models.add(self.store, model)

    @cached_property
    def content(self) -> Content:
        """Questions, their links to items, and transcripts."""
        from kcdash.content.content import Content

        return Content(self.store)

    @cached_property
    def pictures(self) -> Pictures:
        """The text in the questions' pictures."""
        from kcdash.content.pictures import Pictures

        return Pictures(self.store)

    @cached_property
    def embeddings(self) -> Embeddings:
        """The model that turns text into vectors."""
        from kcdash.embeddings.embeddings import Embeddings

        return Embeddings(self.store)

    @cached_property
    def extraction(self) -> Extraction:
        """Raw KCs, and the ways to get them."""
        from kcdash.drafting.extraction.extraction import Extraction

        return Extraction(self.store)

    @cached_property
    def chatbot(self) -> SkillList:
        """The course's skill list, from one prompt that a chatbot or another language model answers."""
        from kcdash.drafting.skill_lists.skill_list import SkillList

        return SkillList(self.store)

    def tagging(self, model: str) -> ModelTagging:
        """Have a language model tag the questions that are new to a KC model."""
        from kcdash.drafting.skill_lists.model_tagging import ModelTagging

        return ModelTagging(self.store, model)

    @cached_property
    def clusters(self) -> Clusters:
        """The clusters at every k, and the KC models made from them."""
        from kcdash.drafting.clusters import Clusters

        return Clusters(self.store)

    @cached_property
    def objectives(self) -> Objectives:
        """Tagging questions with your own objectives, and new questions with any model's KCs."""
        from kcdash.drafting.objectives.objectives import Objectives

        return Objectives(self.store)

    @cached_property
    def scores(self) -> Scores:
        """Scores, verdicts and learning curves."""
        from kcdash.evaluation.scores import Scores

        return Scores(self.store)

    @cached_property
    def question_checks(self) -> QuestionChecks:
        """Suspect questions, and leaving some out of scores and mastery."""
        from kcdash.insights.questions import QuestionChecks

        return QuestionChecks(self.store)

    @cached_property
    def exports(self) -> Exports:
        """KC models and responses as files."""
        from kcdash.exporting.exports import Exports

        return Exports(self.store)

    def studio(self, model: str) -> Studio:
        """Edit a KC model."""
        from kcdash.curation.studio import Studio

        return Studio(self.store, model)

    def edited_table(self, model: str, path: str | Path, *, encoding: str | None = None) -> EditedTable:
        """What a model's `table` export changes after editing in a spreadsheet. `apply` saves it."""
        from kcdash.curation.edited_table import EditedTable

        return EditedTable(self.store, self.studio(model), Path(path), encoding)

    def naming(self, model: str, by: Endpoint | str | None = None) -> Naming:
        """Name a model's KCs with a language model: an endpoint, or a local model's name or folder."""
        from kcdash.drafting.naming import Naming

        return Naming(self.store, model, by)

    def review(self, model: str | KCModel) -> Review:
        """What to look at in a KC model, and what to change."""
        from kcdash.curation.review import Review

        return Review(self.store, model)

    def insights(self, model: str | None = None) -> Insights:
        """What to do this week and next year, and who needs help. Without a KC model, all that needs none."""
        from kcdash.insights.insights import Insights

        return Insights(self.store, model)

    def working(self, model: str) -> WorkingModel:
        """Change a KC model in place, as the app does. An imported one is copied first."""
        from kcdash.drafting.working_model import WorkingModel

        return WorkingModel(self.store, model)

    def prepare_kcs(self, progress: Progress = silent) -> None:
        """Do every free step towards a KC model."""
        from kcdash.drafting.working_model import prepare

        prepare(self.store, progress)

    def first_draft(self) -> KCModel | None:
        """After `prepare_kcs`, save a draft if the course has only people's models or none."""
        from kcdash.drafting.working_model import first_draft

        return first_draft(self.store)

    def atlas(self) -> Atlas:
        """The map of raw KCs."""
        from kcdash.drafting.atlas import atlas

        return atlas(self.store)

    def lay_out_map(self, progress: Progress = silent) -> None:
        """Arrange the map with UMAP. Until then `atlas` has a quick sketch."""
        from kcdash.drafting.layouts import layout

        layout(self.store, progress)

    def report(self, model: str, progress: Progress = silent, *, rival: str | None = None) -> str:
        """A self-contained HTML page about a model and how it stands against a rival, without student ids."""
        from kcdash.exporting.report.facts import report

        return report(self.store, model, progress, rival=rival)

    def paper_results(
        self, model: str, rival: str | None = None, progress: Progress = silent
    ) -> PaperResults:
        """The tables and figures of Moon et al. (EDM 2025) for this course."""
        from kcdash.exporting.paper import paper_results

        return paper_results(self.store, model, rival, progress)

    def close(self) -> None:
        """Release the file at once. It is released anyway a moment after each use."""
        self.store.close()

    def watch(self) -> Watch:
        """Runs work, and can tell later whether any part of the course that it read has changed."""
        from kcdash.store.cache import Watch

        return Watch(self.store)

    def move(self, path: str | Path) -> Course:
        """Rename the course's file. Returns the course under its new path."""
        self.store.move(Path(path))
        return Course(path)

    def delete(self) -> None:
        """Remove the course's file for good."""
        self.store.delete()

    @staticmethod
    def delete_file(path: Path) -> None:
        """Remove a course for good without opening it, since it may be damaged."""
        from kcdash.store.database import Store

        Store.unopened(path).delete()
