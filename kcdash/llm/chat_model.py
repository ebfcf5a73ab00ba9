"""A chat model loaded from a folder onto the quickest hardware that holds it."""

import re
from collections.abc import Callable, Sequence
from itertools import cycle, takewhile
from pathlib import Path
from typing import NamedTuple, Self

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from kcdash.errors import KcdashError
from kcdash.llm.local_models import hardware_for


class Begun(NamedTuple):
    turns: Sequence[str]  # the user's and the model's by turns, ending with its reply's first words
    ending: str  # a regular expression: the reply stops once it holds a match


class ChatModel:
    def __init__(self, folder: Path) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        weights = sum(file.stat().st_size for file in folder.glob("*.safetensors")) / 1e9
        hardware = hardware_for(weights)
        if hardware.gigabytes_for(weights) > hardware.gigabytes:
            raise KcdashError(
                f"That model needs {hardware.gigabytes_for(weights):.0f} GB of memory, and this computer has "
                f"{hardware.gigabytes:.0f} GB. Choose a smaller one."
            )
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(
                folder, padding_side="left", trust_remote_code=False
            )
            self._model = AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=hardware.dtype,
                use_safetensors=True,
                trust_remote_code=False,
            ).to(hardware.device)
        except (OSError, ValueError, KeyError) as error:
            raise KcdashError(f"{folder} holds no language model that kcdash can run.") from error
        if not self._tokenizer.chat_template:
            raise KcdashError(f"The model in {folder} is not a chat model.")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        del self._model
        torch.cuda.empty_cache()

    def replies(self, begun: Sequence[Begun], *, longest: int, report: Callable[[float], None]) -> list[str]:
        """Greedy replies of up to `longest` more tokens, written together. `report` gets the share done."""
        prompts = [self._tokens(one.turns) for one in begun]
        # Reading takes most of the time, so what all prompts begin with is read once.
        places = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        shared = len(list(takewhile(lambda place: len(set(place)) == 1, places)))
        rests = self._tokenizer.pad({"input_ids": [one[shared:] for one in prompts]}, return_tensors="pt")
        heads = torch.tensor([prompts[0][:shared]] * len(prompts))
        tokens = torch.cat([heads, rests.input_ids], dim=1).to(self._model.device)
        mask = torch.cat([torch.ones_like(heads), rests.attention_mask], dim=1).to(self._model.device)
        with torch.no_grad():
            read = self._model(tokens[:1, :shared], use_cache=True, logits_to_keep=1).past_key_values
        read.batch_repeat_interleave(len(prompts))

        def texts(written: torch.Tensor) -> list[str]:
            endings = self._tokenizer.batch_decode(
                written[:, tokens.shape[1] :], skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            return [one.turns[-1] + ending for one, ending in zip(begun, endings, strict=True)]

        def after_token(written: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            report((written.shape[1] - tokens.shape[1]) / longest)  # which raises to cancel
            ended = [re.search(one.ending, text) for one, text in zip(begun, texts(written), strict=True)]
            return written.new_tensor(list(map(bool, ended)), dtype=torch.bool)

        return texts(
            self._model.generate(
                tokens,
                attention_mask=mask,
                cache=read,
                max_new_tokens=longest,
                do_sample=False,
                stopping_criteria=[after_token],
            )
        )

    def _tokens(self, turns: Sequence[str]) -> list[int]:
        try:
            return self._tokenizer.apply_chat_template(
                [{"role": role, "content": text} for role, text in zip(cycle(["user", "assistant"]), turns)],
                continue_final_message=True,
                enable_thinking=False,
                return_dict=False,
            )
        except TemplateError as error:
            raise KcdashError(f"That model does not take kcdash's prompt: {error}") from error
