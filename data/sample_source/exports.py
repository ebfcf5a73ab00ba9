"""Simulated steps, written as DataShop writes its student-step and KC-model exports."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import md5
from statistics import fmean

from data.sample_source.students import Step

RIVAL = "Topics"
COURSE = "Introductory statistics"
STEP_NAME = "answer"


def student_step_export(steps: Sequence[Step]) -> str:
    opportunities: Counter[tuple[str, str]] = Counter()
    rows = []
    for number, step in enumerate(steps, 1):
        problem, right = step.problem, step.first_attempt == "correct"
        opportunities[step.student, problem.topic] += 1
        rows.append(
            {
                "Row": number,
                "Sample": "All Data",
                "Anon Student Id": step.student,
                "Problem Hierarchy": f"Course {COURSE}, Unit {problem.unit}",
                "Problem Name": problem.name,
                "Problem View": step.view,
                "Step Name": STEP_NAME,
                "Step Start Time": step.start,
                "First Transaction Time": step.first_attempt_time,
                "Correct Transaction Time": step.end,
                "Step End Time": step.end,
                "Step Duration (sec)": step.seconds,
                "Correct Step Duration (sec)": step.seconds if right else ".",
                "Error Step Duration (sec)": "." if right else step.seconds,
                "First Attempt": step.first_attempt,
                "Incorrects": step.incorrects,
                "Hints": step.hints,
                "Corrects": 1,
                "Condition": ".",
                f"KC ({RIVAL})": problem.topic,
                f"Opportunity ({RIVAL})": opportunities[step.student, problem.topic],
                f"Predicted Error Rate ({RIVAL})": "",
            }
        )
    return _line(rows[0]) + "".join(_line(row.values()) for row in rows)


def kc_model_export(steps: Sequence[Step]) -> str:
    by_item = defaultdict(list)
    for step in steps:
        by_item[step.problem.unit, step.problem.name].append(step)
    rows = [_item_summary(by_item[item]) for item in sorted(by_item)]
    # DataShop ends each row with a tab, under a placeholder column, and the file with an empty line.
    body = "".join(_line([*row.values(), ""]) for row in rows)
    return _line([*rows[0], "KC (new KC model name)"]) + body + "\n"


def _item_summary(steps: Sequence[Step]) -> dict[str, object]:
    problem = steps[0].problem
    hierarchy = f"(Course) {COURSE}, (Unit) {problem.unit}"
    return {
        "Step ID": md5(f"null{hierarchy}{problem.name}nullnull{STEP_NAME}".encode()).hexdigest(),
        "Problem Hierarchy": hierarchy,
        "Problem Name": problem.name,
        "Max Problem View": max(step.view for step in steps),
        "Step Name": STEP_NAME,
        "Avg Incorrects": _mean(step.incorrects for step in steps),
        "Avg Hints": _mean(step.hints for step in steps),
        "Avg Corrects": 1,
        **{
            f"% First Attempt {outcome.title()}s": _mean(100 * (s.first_attempt == outcome) for s in steps)
            for outcome in ("incorrect", "hint", "correct")
        },
        "Avg Step Duration (sec)": _mean(step.seconds for step in steps),
        "Avg Correct Step Duration (sec)": _mean(s.seconds for s in steps if s.first_attempt == "correct"),
        "Avg Error Step Duration (sec)": _mean(s.seconds for s in steps if s.first_attempt != "correct"),
        "Total Students": len({step.student for step in steps}),
        "Total Opportunities": len(steps),
        f"KC ({RIVAL})": problem.topic,
    }


def _mean(values: Iterable[float]) -> str:
    known = list(values)
    return f"{fmean(known):.4f}".rstrip("0").rstrip(".") if known else ""


def _line(cells: Iterable[object]) -> str:
    return "\t".join(map(str, cells)) + "\n"
