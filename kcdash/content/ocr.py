"""The text in pictures, read on this machine by RapidOCR, whose package holds its models."""

import re
import threading
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from PIL import Image

from kcdash.content.images import open_picture

READER = "rapidocr"
# RapidOCR enlarges a picture to 736 pixels and pads lines into batches, which doubles the time for no gain.
_SETTINGS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # stored pictures are upright
    "Global.text_score": 0.75,  # below this, what it reads is mostly icons and parts of drawings
    "Det.limit_side_len": 480,
    "Rec.rec_batch_num": 1,
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # a picture for each core is faster than all on one
}
# RapidOCR enlarges a picture's shorter side, so a thin strip would take gigabytes.
MOST_TIMES_AS_LONG = 4
WIDEST_LINE_GAP = 0.5  # between two lines of a paragraph, in line heights
MOST_HEIGHT_RATIO = 1.5  # between two lines of a paragraph
_WORD = re.compile(r"[^\W\d_]{3}")
_SENTENCE_END = re.compile(r"[.?!:。？！：]$")


class Line(NamedTuple):
    """A line of text and its box, in pixels from the top left."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


class PictureReader(threading.local):
    """Threads may share one. Each loads an engine of its own, when it first reads."""

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        return RapidOCR(params=_SETTINGS)

    def read(self, data: bytes) -> str:
        """The words of a stored picture from the top down, a paragraph a line. Empty if it has none."""
        picture = open_picture(data)
        shortest = max(picture.size) // MOST_TIMES_AS_LONG
        padded = Image.new("RGB", (max(picture.width, shortest), max(picture.height, shortest)), "white")
        padded.paste(picture)
        found = self._engine(padded)
        # Where it finds nothing, RapidOCR returns another type, or None in place of the texts.
        if not getattr(found, "txts", None):
            return ""
        lines = (
            Line(text, *corners.min(axis=0), *corners.max(axis=0))
            for text, corners in zip(found.txts, found.boxes, strict=True)
        )
        return "\n".join(paragraphs(lines))


def paragraphs(lines: Iterable[Line]) -> list[str]:
    """Join each line to the one that it continues, so that sentences and side-by-side options stay whole."""
    blocks: list[list[Line]] = []
    for line in lines:
        if above := next((block for block in reversed(blocks) if _continues(block[-1], line)), None):
            above.append(line)
        else:
            blocks.append([line])
    return [" ".join(word for line in block for word in line.text.split()) for block in blocks]


def _continues(above: Line, below: Line) -> bool:
    shorter, taller = sorted([above.height, below.height])
    return (
        bool(_WORD.search(above.text))
        and not _SENTENCE_END.search(above.text.strip())
        and abs(below.top - above.bottom) < WIDEST_LINE_GAP * shorter
        and taller < MOST_HEIGHT_RATIO * shorter
        and max(above.left, below.left) < min(above.right, below.right)
    )
