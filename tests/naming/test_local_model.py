import re
from functools import partial

import pytest
import torch
from huggingface_hub.utils import disable_progress_bars
from transformers import LlamaConfig, LlamaForCausalLM

from kcdash import KcdashError
from kcdash.errors import Cancelled
from kcdash.llm import download, generation, local_models
from kcdash.llm.local_models import SMALLEST_MODEL, USEFUL_MODELS, Hardware


@pytest.mark.parametrize("start", [[], [5, 6, 7]])
def test_packed_prompts_get_the_replies_that_each_gets_alone(start):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = LlamaConfig(
        vocab_size=50, num_hidden_layers=2, initializer_range=0.5, eos_token_id=None, **sizes
    )
    model = LlamaForCausalLM(config).eval()
    prompts = [start + torch.randint(50, (length,)).tolist() for length in (1, 9, 4, 12, 2)]
    alone = [model.generate(torch.tensor([one]), max_new_tokens=8)[0, len(one) :].tolist() for one in prompts]
    model.set_attn_implementation(generation.ATTENTION)
    ends_early = alone[1][:3]
    replies = partial(generation.replies, on_pass=lambda _: None, longest_reply=8, at_once=3)
    packed = replies(model, prompts, ends_early.__eq__, interject=lambda _: [])
    assert dict(packed) == dict(enumerate(alone)) | {1: ends_early}
    [(_, steered)] = replies(
        model, prompts[:1], lambda _: False, interject=lambda one: [3, 4] if len(one) == 1 else []
    )
    model.set_attn_implementation("sdpa")
    begun = torch.tensor([[*prompts[0], alone[0][0], 3, 4]])
    assert steered == model.generate(begun, max_new_tokens=5)[0, len(prompts[0]) :].tolist()


def test_the_smallest_model_names_kcs_and_resumes(course, draft):
    naming = course.naming("Draft", SMALLEST_MODEL)
    assert re.search("needs [23] GB of memory and roughly 1 minute", naming.plan().sentence)

    def stop_at_the_first_name(done, activity):
        if naming.arrived():
            raise Cancelled

    with pytest.raises(Cancelled):
        naming.run(stop_at_the_first_name)
    [first, *_] = naming.arrived()
    assert 1 <= naming.plan().to_ask < 4
    named = naming.run()
    assert first.description in [kc.description for kc in named.kcs.values()]
    assert (naming.plan().to_ask, named.named_by) == (0, "SmolLM2-135M-Instruct")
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
