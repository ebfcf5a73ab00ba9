"""Extraction by a language model: see what it costs, try it, then run it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.domain.question import Question
from kcdash.drafting.extraction.language_model import LanguageModel, Plan
from kcdash.drafting.extraction.prompts import as_sent
from kcdash.errors import KcdashError
from kcdash.llm.endpoint import DEFAULT_CONCURRENCY, HIGHEST_CONCURRENCY, Endpoint
from kcdash.progress import Progress
from kcdash.ui.actions import bound
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.endpoint import choose_endpoint
from kcdash.ui.widgets.question import show_question
from kcdash.words import count

JOB = "extract"


def job_button(course: Course, label: str, work: jobs.Work) -> None:
    """Only one extraction runs at a time, so that no question is paid for twice."""
    background.button(course, JOB, label, "Starting", work)


def show_language_model(course: Course) -> None:
    st.markdown("A language model reads each question with its pictures, and names the skills that it needs.")
    endpoint = choose_endpoint(course)
    for address in course.extraction.batch_addresses() - {endpoint and endpoint.base_url}:
        st.info(f"A batch is waiting at {literal(address)}. Choose that endpoint to collect it.")
    if endpoint is None:
        return
    endpoint, batch = _settings(course, endpoint)
    model = course.extraction.language_model(endpoint)
    plan = model.plan()
    if plan.unmatched and st.checkbox(
        f"Also send {count(plan.unmatched, 'question')} that no answer belongs to"
    ):
        model = model.including_unmatched()
        plan = model.plan()
    if endpoint.base_url in course.extraction.batch_addresses():
        _show_batches(course, model)
    if plan.goes_in_parts:
        st.warning(literal(plan.parts_sentence), icon=":material/call_split:")
        if plan.next_batch:
            _show_next_part(course, model, plan)
    elif plan.to_send:
        _show_offer(course, model, plan, batch=batch)
    elif plan.answered and model.unused():
        job_button(course, "Use this model's stored answers (free)", model.run)
    if plan.failures:
        st.warning(f"{count(len(plan.failures), 'question')} failed.", icon=":material/warning:")
        st.dataframe(
            {"Question": list(plan.failures), "Reason": list(plan.failures.values())}, hide_index=True
        )
    if plan.tried:
        with st.expander("The trial's answers", expanded=bool(plan.to_send) and not plan.only_retries):
            _show_trial(course, plan)
    if (usage := course.extraction.usage()).input_tokens:
        st.caption(literal(f"Used for this course so far: {usage}."))


def _settings(course: Course, endpoint: Endpoint) -> tuple[Endpoint, bool]:
    extraction = course.extraction
    task, about = extraction.prompt
    with st.expander("Prompt and speed"):
        st.text_input(
            "About the course",
            about,
            placeholder="First-year statics for mechanical engineers",
            key=bound("about", about, lambda text: extraction.set_prompt(extraction.prompt.task, text)),
        )
        st.text_area(
            "Prompt",
            task,
            height=170,
            help="Empty it to get the default back.",
            key=bound("prompt", task, lambda text: extraction.set_prompt(text, extraction.prompt.course)),
        )
        left, right = st.columns(2)
        at_once = left.number_input("Requests at a time", 1, HIGHEST_CONCURRENCY, DEFAULT_CONCURRENCY)
        timeout = right.number_input("Seconds to wait for a reply", 5, 3600, int(endpoint.timeout))
        batch = st.checkbox("Send as a batch: half the price, answered within a day (OpenAI's Batch API)")
    return replace(endpoint, concurrency=at_once, timeout=timeout), batch


def _show_offer(course: Course, model: LanguageModel, plan: Plan, *, batch: bool) -> None:
    st.info(literal(plan.sentence(batch=batch)), icon=":material/outbox:")
    with st.expander("See exactly what is sent for one question"):
        _show_request(model, plan.questions[plan.to_send[0].key])
    questions = count(len(plan.to_send), "question")
    with st.container(horizontal=True):
        if plan.trial_is_due:
            job_button(course, "Try it on five questions", _as_offered(course, model, model.try_five))
        job_button(
            course,
            f"{'Retry' if plan.only_retries else 'Extract'} {questions}{' as a batch' if batch else ''}",
            _as_offered(course, model, model.send_batch if batch else model.run),
        )


def _show_next_part(course: Course, model: LanguageModel, plan: Plan) -> None:
    st.info(literal(plan.sentence(batch=True)), icon=":material/outbox:")
    with st.container(horizontal=True):
        label = f"Send the next {count(len(plan.next_batch), 'question')} as a batch"
        job_button(course, label, _as_offered(course, model, model.send_batch))
        price = f" ({plan.estimate().price})" if plan.endpoint.listing else ""
        label = f"Extract all that are left now, at full price{literal(price)}"
        job_button(course, label, _as_offered(course, model, model.run))


def _as_offered(course: Course, model: LanguageModel, work: jobs.Work) -> jobs.Work:
    def checked(progress: Progress) -> object:
        if course.extraction.prompt != model.prompt:
            raise KcdashError("The prompt has just changed. Check the new cost, and start again.")
        return work(progress)

    return checked


def _show_request(model: LanguageModel, question: Question) -> None:
    st.code(model.prompt.instructions, language=None, wrap_lines=True)
    texts = [part.text if part.kind == "text" else "(the picture goes here)" for part in as_sent(question)]
    st.code("\n".join(texts), language=None, wrap_lines=True)


def _show_trial(course: Course, plan: Plan) -> None:
    for question, reply in plan.tried:
        asked, answered = st.container(border=True).columns(2)
        with asked:
            show_question(course, question, compact=True)
        for name, description in reply.kcs:
            answered.markdown(f"**{literal(name)}**  \n{literal(description)}")
        if reply.failure:
            answered.warning(literal(reply.failure))


def _show_batches(course: Course, model: LanguageModel) -> None:
    if not st.session_state.get("batch-checked"):
        st.session_state["batch-checked"] = True
        background.start(course, JOB, "Checking the batch", model.collect_batches)
        st.rerun()
    job = jobs.find(course.path, JOB)
    so_far = " It has done {:,} of {:,}.".format(*job.result) if job and job.result else ""
    st.info(f"A batch is under way.{so_far} You can close kcdash and come back.", icon=":material/schedule:")
    with st.container(horizontal=True):
        job_button(course, "Check the batch", model.collect_batches)
        job_button(course, "Cancel the batch", partial(model.collect_batches, cancel=True))
