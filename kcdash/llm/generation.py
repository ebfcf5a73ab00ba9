"""Greedy replies from a causal language model, to many prompts that begin alike.

A pass through a model reads all its weights, however few tokens it is given. So each pass carries the next
tokens of several prompts end to end, with no padding, and only attention is computed prompt by prompt.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION = "prompt_by_prompt"  # a model must be loaded with this as its `attn_implementation`
TOKENS_A_PASS = 240  # no further prompt joins a pass that has this many, so that a cancel never waits long


@dataclass
class _Sequence:
    tokens: list[int]  # a prompt, then its reply so far
    longest: int
    seen: int = 0  # how many of the tokens the model has been given
    # By layer: the keys and values of the tokens seen, of shape (2, 1, heads, `longest`, head size).
    memory: dict[int, torch.Tensor] = field(default_factory=dict)

    def branch(self, prompt: list[int], longest_reply: int) -> "_Sequence":
        """A sequence for a prompt that begins with the tokens seen by this one."""
        longest = len(prompt) + longest_reply
        room = (0, 0, 0, longest - self.longest)
        memory = {layer: torch.nn.functional.pad(held, room) for layer, held in self.memory.items()}
        return _Sequence(list(prompt), longest, self.seen, memory)

    def attend(self, layer: int, query: torch.Tensor, new: torch.Tensor, scale: float | None) -> torch.Tensor:
        """Attention for the tokens not seen yet, whose keys and values `new` holds."""
        if layer not in self.memory:
            self.memory[layer] = new.new_zeros(*new.shape[:3], self.longest, new.shape[4])
        held = self.memory[layer][..., : len(self.tokens), :]
        held[..., self.seen :, :] = new
        keys, values = held
        if query.shape[2] == 1:
            # Heads that share their keys are treated as one head with several queries, which is quicker.
            grouped = query.reshape(1, keys.shape[1], -1, query.shape[3])
            return scaled_dot_product_attention(grouped, keys, values, scale=scale).reshape(query.shape)
        earlier = query.new_ones(query.shape[2], len(self.tokens), dtype=torch.bool).tril(self.seen)
        return scaled_dot_product_attention(query, keys, values, earlier, scale=scale, enable_gqa=True)


def replies(
    model: Any,
    prompts: Sequence[list[int]],
    is_complete: Callable[[list[int]], bool],
    on_pass: Callable[[int], None],
    *,
    longest_reply: int,
    at_once: int,
    interject: Callable[[list[int]], list[int]],
) -> Iterator[tuple[int, list[int]]]:
    """Each prompt's number and its reply's tokens, as the replies end.

    `on_pass` comes before each pass, and gets the number of prompts that have been read. `interject` gets
    each unfinished reply, and returns any tokens that are to be written for the model.
    """
    by_place = zip(*(prompt[:-1] for prompt in prompts), strict=False)
    start = [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, by_place)]
    shared = _Sequence(start, len(start))
    if start:
        on_pass(0)
        _extend(model, [shared])
    waiting, running = deque(range(len(prompts))), dict[int, _Sequence]()
    while waiting or running:
        on_pass(len(prompts) - len(waiting))
        new_tokens = 0
        while waiting and len(running) < at_once and new_tokens < TOKENS_A_PASS:
            number = waiting.popleft()
            running[number] = shared.branch(prompts[number], longest_reply)
            new_tokens += len(prompts[number]) - len(start)
        _extend(model, list(running.values()))
        for number, sequence in list(running.items()):
            reply = sequence.tokens[len(prompts[number]) :]
            if len(reply) == longest_reply or is_complete(reply):
                del running[number]
                yield number, reply
            else:
                sequence.tokens += interject(reply)[: longest_reply - len(reply) - 1]


@torch.inference_mode()
def _extend(model: Any, sequences: Sequence[_Sequence]) -> None:
    """Add the likeliest next token to each sequence, in one pass."""
    unseen = [(one.tokens[place], place) for one in sequences for place in range(one.seen, len(one.tokens))]
    tokens, positions = torch.tensor(unseen, device=model.device).T
    lengths = torch.tensor([len(one.tokens) - one.seen for one in sequences], device=model.device)
    logits = model(
        input_ids=tokens[None],
        position_ids=positions[None],
        logits_to_keep=lengths.cumsum(0) - 1,
        use_cache=False,
        sequences=sequences,
    ).logits
    for sequence, token in zip(sequences, logits[0].argmax(dim=-1).tolist(), strict=True):
        sequence.seen = len(sequence.tokens)
        sequence.tokens.append(token)


def _attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    sequences: Sequence[_Sequence],
    scaling: float | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Takes tensors of shape (1, heads, tokens, head size), and gives (1, tokens, heads, head size)."""
    lengths = [len(one.tokens) - one.seen for one in sequences]
    parts = zip(sequences, query.split(lengths, 2), torch.stack([key, value]).split(lengths, 3), strict=True)
    attended = [sequence.attend(module.layer_idx, queries, new, scaling) for sequence, queries, new in parts]
    return torch.cat(attended, dim=2).transpose(1, 2), None


AttentionInterface.register(ATTENTION, _attention)
