"""A chat model loaded from a folder onto the quickest hardware that holds it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from kcdash.errors import KcdashError
from kcdash.llm.local_models import hardware_for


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

    def replies(
        self, prompts: Sequence[tuple[str, str]], *, longest: int, report: Callable[[float], None]
    ) -> list[str]:
        """Greedy replies to prompts, each given with its reply's first words, of up to `longest` more tokens.

        They are written together. `report` gets the share done.
        """
        try:
            inputs = self._tokenizer.apply_chat_template(
                [
                    [{"role": "user", "content": prompt}, {"role": "assistant", "content": opening}]
                    for prompt, opening in prompts
                ],
                continue_final_message=True,
                enable_thinking=False,
                padding=True,
                return_dict=True,
                return_tensors="pt",
            ).to(self._model.device)
        except TemplateError as error:
            raise KcdashError(f"That model does not take kcdash's prompt: {error}") from error
        start = inputs["input_ids"].shape[1]

        def after_token(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            report((tokens.shape[1] - start) / longest)  # which raises to cancel
            return tokens.new_zeros(len(tokens), dtype=torch.bool)

        written = self._model.generate(
            **inputs, max_new_tokens=longest, do_sample=False, stopping_criteria=[after_token]
        )
        endings = self._tokenizer.batch_decode(
            written[:, start:], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return [opening + ending for (_, opening), ending in zip(prompts, endings, strict=True)]
