"""A chat model loaded from a folder onto the quickest hardware that holds it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Self

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from kcdash.errors import KcdashError
from kcdash.llm import generation
from kcdash.llm.local_models import hardware_for

REPLIES_AT_ONCE = 32
ANY_DAY = date(2026, 1, 1)  # some templates tell the model the date, which would change its names daily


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
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self._model = AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=hardware.dtype,
                attn_implementation=generation.ATTENTION,
                use_safetensors=True,
                trust_remote_code=False,
            ).to(hardware.device)
        except (OSError, ValueError, KeyError) as error:
            raise KcdashError(f"{folder} holds no language model that kcdash can run.") from error
        layers = set(getattr(self._model.config, "layer_types", None) or ())
        if not self._tokenizer.chat_template or layers - {"full_attention", "sliding_attention"}:
            raise KcdashError(f"The model in {folder} is not a chat model whose layers all use attention.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        del self._model
        torch.cuda.empty_cache()

    def replies(
        self,
        conversations: Sequence[list[dict[str, str]]],
        *,
        opening: str,
        is_complete: Callable[[str], bool],
        interject: Callable[[str, int], str],
        longest_reply: int,
        report: Callable[[float], None],
    ) -> Iterator[tuple[int, str]]:
        """Each conversation's number and what the model writes after `opening`, as the replies end.

        A line that is cut off at `longest_reply` tokens is left out. `report` gets the share done.
        `interject` gets a reply so far and its number of tokens, and returns any text to add to it.
        """
        prompts = [self._tokens(conversation, opening) for conversation in conversations]
        listed = self._model.generation_config.eos_token_id
        ends = {self._tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])}
        done = 0

        def before_pass(read: int) -> None:
            # Reading a prompt takes about twice as long as replying to it.
            report((2 * read + done) / (3 * len(prompts)))

        for number, tokens in generation.replies(
            self._model,
            prompts,
            lambda tokens: tokens[-1] in ends or is_complete(self._text(tokens)),
            before_pass,
            longest_reply=longest_reply,
            at_once=REPLIES_AT_ONCE,
            interject=lambda tokens: self._encode(interject(self._text(tokens), len(tokens))),
        ):
            done += 1
            text = self._text(tokens)
            yield number, text if tokens[-1] in ends else text.rpartition("\n")[0]

    def _tokens(self, conversation: list[dict[str, str]], opening: str) -> list[int]:
        try:
            text = self._tokenizer.apply_chat_template(
                conversation,
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                strftime_now=ANY_DAY.strftime,
            )
        except TemplateError as error:
            raise KcdashError(f"That model does not take kcdash's prompt: {error}") from error
        return self._encode(text + opening)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer(text, add_special_tokens=False)["input_ids"]

    def _text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
