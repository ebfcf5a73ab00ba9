"""The text in a course's pictures: reading it, and correcting what was read."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

from kcdash.content import ocr
from kcdash.errors import KcdashError
from kcdash.progress import Progress, in_turn, silent
from kcdash.store import questions
from kcdash.store.database import Store

READERS = min(os.cpu_count() or 1, 4)  # each holds its own copy of the models
_reading = threading.Lock()  # a second job would read the same pictures again


class Pictures:
    """Each picture is known by its media key. Its text is stored as a recording's transcript is."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def texts(self) -> dict[str, str | None]:
        """Each picture's words: empty if it has none, and None if it has not been read."""
        parts = (part for question in questions.load(self.store).values() for part in question.parts())
        return {part.media: part.picture_text for part in parts if part.kind == "image" and part.media}

    def unread(self) -> list[str]:
        return [key for key, text in self.texts().items() if text is None]

    def read(self, progress: Progress = silent) -> int:
        """Read the pictures that are neither read nor corrected, storing each at once. Returns how many."""
        with in_turn(_reading, progress, "Waiting for pictures to be read"):
            waiting, reader, pool = self.unread(), ocr.PictureReader(), ThreadPoolExecutor(READERS)
            try:
                texts = pool.map(lambda key: reader.read(questions.media(self.store, key)), waiting)
                for done, key in enumerate(waiting):
                    progress(done / len(waiting), f"Reading picture {done + 1:,} of {len(waiting):,}")
                    questions.save_transcript(self.store, key, ocr.READER, next(texts))
            finally:
                pool.shutdown(cancel_futures=True)
        return len(waiting)

    def correct(self, key: str, text: str) -> None:
        """Replace a picture's words for good; its alt text stays. An empty text withdraws a correction."""
        if key not in self.texts():
            raise KcdashError("That picture is no longer in this course.")
        questions.save_transcript(self.store, key, questions.INSTRUCTOR, text.strip())
