import re
from functools import partial

import pytest
from huggingface_hub.utils import disable_progress_bars

from kcdash import KcdashError
from kcdash.errors import Cancelled
from kcdash.llm import download, language_models, local_models
from kcdash.llm.chat_model import Begun, ChatModel
from kcdash.llm.local_models import SMALLEST_MODEL, USEFUL_MODELS, Hardware
from kcdash.progress import silent
from tests.support.wordy_course import SUBJECTS


@pytest.fixture
def draft(build):
    return build.add(SUBJECTS[:2] * 2).clusters.generate(2, "Draft")


@pytest.fixture
def answer():
    with ChatModel(
        download.find_folder(SMALLEST_MODEL) or download.download(SMALLEST_MODEL, silent)
    ) as model:
        yield partial(model.replies, report=lambda done: None)


def test_prompts_that_are_answered_together_get_the_replies_that_each_gets_alone(answer):
    prompts = [
        Begun(["Name a colour.", "One is"], ending="END"),
        Begun(["Name the largest animal that lives in the sea, please.", "It"], ending="END"),
    ]
    together = answer(prompts, longest=2)
    assert together == [answer([prompt], longest=2)[0] for prompt in prompts] and len(together[1]) > len("It")


def test_each_reply_stops_at_its_own_ending(answer):
    counting = ["Count to twenty.", "1, 2, 3,"]
    assert answer([Begun(counting, "4"), Begun(counting, "6")], longest=30) == [
        "1, 2, 3, 4",
        "1, 2, 3, 4, 5, 6",
    ]


def test_the_smallest_model_names_kcs_and_can_be_cancelled(course, draft, monkeypatch):
    def stop_while_it_writes(done, activity):
        if "has answered" in activity:
            raise Cancelled

    def with_a_name_begun(prompt, begin=language_models._begun):
        """Left to itself, so small a model keeps to no form."""
        (*earlier, opening), ending = begin(prompt)
        return Begun([*earlier, f"{opening} Nature | Explain the"], ending)

    naming = course.naming("Draft", SMALLEST_MODEL)
    assert re.search("needs [23] GB of memory and roughly 1 minute", naming.plan().sentence)
    with pytest.raises(Cancelled):
        naming.run(stop_while_it_writes)
    monkeypatch.setattr(language_models, "_begun", with_a_name_begun)
    assert naming.run().kcs[0].name.startswith("Explain the ")
    assert course.extraction.usage() == (0, 0, 0)


@pytest.mark.parametrize(
    ("machine", "default", "device"),
    [
        ([("cpu", "bfloat16", 16)], 0, "cpu"),
        ([("cpu", "float32", 12)], 1, "cpu"),
        ([("cuda", "bfloat16", 12), ("cpu", "float32", 8)], 0, "cuda"),
        ([("cuda", "float16", 4), ("cpu", "float32", 32)], 0, "cpu"),
    ],
)
def test_the_default_fits_the_machine(machine, default, device, monkeypatch):
    monkeypatch.setattr(local_models, "hardware", lambda: [Hardware(*one, cores=4) for one in machine])
    chosen = local_models.default_model()
    assert chosen == USEFUL_MODELS[default]
    assert local_models.hardware_for(local_models.MODELS[chosen].gigabytes).device == device


def test_what_is_no_model_gets_a_plain_message(course, draft, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    causes = {
        "nobody/none": "could not be downloaded",
        str(tmp_path): "holds no language",
        "a b": "neither a",
    }
    for model, cause in causes.items():
        with pytest.raises(KcdashError, match=cause):
            course.naming("Draft", model).run()
    assert course.model("Draft") == draft


def test_a_cancelled_download_is_not_taken_for_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    disable_progress_bars()  # as loading an embedding model does

    def stop_in_the_weights(done, activity):
        if done > 0.03:
            raise Cancelled(activity)

    with pytest.raises(Cancelled, match=r"of 0\.3 GB"):
        download.download(SMALLEST_MODEL, stop_in_the_weights)
    assert list(tmp_path.rglob("config.json"))
    assert download.find_folder(SMALLEST_MODEL) is None
