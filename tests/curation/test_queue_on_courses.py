"""Every entry of the queue on real courses: its figures by a second route, and that its fix clears it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kcdash import Course
from kcdash.curation import edits
from kcdash.curation.content_space import ContentSpace
from kcdash.curation.queue import CHECKS
from kcdash.curation.studio import with_edits
from kcdash.evaluation import cohorts
from kcdash.store import responses


class SecondRoute:
    """The numbers that each kind of entry should quote, in its order, worked out with pandas."""

    def __init__(self, course, model):
        self.course, self.model, log = course, model, responses.load(course.store)
        self.log = pd.DataFrame(
            {"student": log.student, "item": log.item, "wrong": 100.0 * (log.correct == 0)}
        )
        self.drafting = self.log[log.is_drafting[log.student]]
        self.questions = course.items().question.dropna()
        self.raw = np.zeros((log.n_items, 1))
        if len(self.questions):
            by_question = dict(zip(*course.clusters.question_vectors(), strict=True))
            rows = pd.DataFrame([by_question[key] for key in self.questions], self.questions.index)
            self.raw = rows.reindex(range(log.n_items), fill_value=0).to_numpy(np.float32)
            centred = rows - rows.mean()
            self.vectors = centred.div(np.linalg.norm(centred, axis=1), axis=0)

    def alike(self, items, others):
        a, b = (self.vectors.reindex(list(part)).sum() for part in (items, others))
        return 100 * max(a @ b / np.linalg.norm(a) / np.linalg.norm(b), 0)

    def figures(self, concern):
        return getattr(self, re.sub(r"\W", "_", concern.kind.lower()))(concern, self.model.items_of)

    def near_duplicate(self, concern, items_of):
        first, second = (set(items_of[kc]) for kc in concern.fix[0].kcs)
        if "They share" in concern.evidence:
            return [len(first & second), len(first | second)]
        if "alike" not in concern.evidence:
            return []
        if "correlation" not in concern.evidence:
            return [self.alike(first, second)]
        base = cohorts.cohort(self.course.store, "drafting").base
        residuals = pd.Series(base.residual, base.student)
        means = [
            residuals[np.isin(base.item, list(part))].groupby(level=0).mean() for part in (first, second)
        ]
        both = pd.concat(means, axis=1).dropna()
        return [self.alike(first, second), both.corr().iloc[0, 1], len(both)]

    def one_question(self, concern, items_of):
        assert self.course.items().group[list(items_of[concern.kc])].nunique() == 1
        return [self.alike(concern.items, items_of[fix.kcs[0]]) for fix in concern.fix]

    def far_from_its_kc(self, concern, items_of):
        item = {concern.items[0]}
        return [
            self.alike(item, {*items_of[concern.kc]} - item),
            self.alike(item, items_of[concern.fix[0].target]),
        ]

    def too_hard(self, concern, items_of):
        in_kc = self.drafting[self.drafting.item.isin(items_of[concern.kc])]
        own, rest = in_kc[in_kc.item.isin(concern.items)].wrong, in_kc[~in_kc.item.isin(concern.items)].wrong
        assert own.mean() > rest.mean() + 25
        return [len(concern.items)] * (len(concern.items) > 1) + [own.mean(), len(own), rest.mean()]

    def no_learning(self, concern, items_of):
        rows = self.log[self.log.item.isin(items_of[concern.kc])]
        attempt = rows.groupby("student").cumcount() + 1
        tries = [
            int(number) for number in re.findall(r"(?:try|tries|\d to|\d and) (\d+)\b(?!%)", concern.evidence)
        ]
        assert 4 * (attempt == tries[-1]).sum() >= rows.student.nunique()
        if "stay near" in concern.evidence:
            return [rows.wrong[attempt <= tries[-1]].mean(), *tries]
        figures = []
        for first, last in re.findall(r"on tr(?:y|ies) (\d+)(?: (?:to|and) (\d+)\b(?!%))?", concern.evidence):
            span = [int(number) for number in (first, last) if number]
            figures += [rows.wrong[attempt.between(span[0], span[-1])].mean(), *span]
        points = rows.wrong.groupby(attempt).mean().loc[: tries[-1]]
        return figures + ([points.min(), points.max()] if "unevenly" in concern.evidence else [])

    def no_kc(self, concern, items_of):
        assert self.model.tags.keys().isdisjoint(concern.items)
        return [len(concern.items)]

    def weak_name(self, concern, items_of):
        name = self.model.kcs[concern.kc].name
        if "turn up" not in concern.evidence:
            return [len(name.split())] * ("It has" in concern.evidence)
        asked, raw = self.course.content.questions(), self.course.extraction.raw_kcs()
        words = [
            word[:5] for word in re.split(r"[\W_]+", name) if word and not re.fullmatch("[a-z]{1,3}", word)
        ]
        texts = pd.Series(
            " ".join([*(part.words for part in asked[key].parts()), *(kc.name for kc in raw[key])])
            for key in self.questions[list(concern.items)].unique()
        )
        return [texts.str.contains("|".join(words), case=False).sum(), len(texts)]


def quoted_figures(concern, facts):
    text = f"{concern.reason} {concern.evidence}"
    titles = [facts.items[item] for item in concern.items if item in facts.items]
    for quotation in [*titles, *map(facts.name, facts.model.kcs)]:
        text = text.replace(quotation, "")
    return re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))


@pytest.mark.parametrize("name", ["databases", "java", "statics"])
def test_every_reason_is_true_and_every_fix_clears_its_entry(name, reference, tmp_path, quick_encoder):
    course = Course(tmp_path / "course.duckdb", create=True)
    files = [reference / name / file for file in ("student_step.zip", "questions.csv")]
    course.import_files([file for file in files if file.exists()])
    if course.content.questions():
        course.clusters.generate(20, "Generated")
    checked = fixed = 0
    for model in (course.model(summary.name) for summary in course.models()):
        review, second_route = course.review(model), SecondRoute(course, model)
        facts = review.facts()
        for concern in review.queue():
            for quoted, true in zip(
                quoted_figures(concern, facts), second_route.figures(concern), strict=True
            ):
                assert float(quoted) == pytest.approx(true, abs=0.0051 if "." in quoted else 0.51), concern
            checked += 1
            fix = [edits.Rename(concern.kc, "A better name")] if concern.kind == "Weak name" else concern.fix
            if fix:
                mended, _ = with_edits(course.store, model, fix)
                left = CHECKS[concern.kind](replace(facts, space=ContentSpace(mended, second_route.raw)))
                assert [other for other in left if is_the_same(concern, other)] == []
                fixed += 1
    course.close()
    assert checked > 5 and fixed > 0


def is_the_same(concern, other):
    if concern.kind in ("Near-duplicate", "Weak name"):
        return concern.about_kcs == other.about_kcs
    if concern.kind == "One question":  # the KC that took it in must not be flagged in its place
        return other.kc in concern.fix[0].kcs
    return not {*concern.items}.isdisjoint(other.items)
