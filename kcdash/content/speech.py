"""Recordings, transcribed on this machine by Whisper."""

import io
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from kcdash.errors import KcdashError
from kcdash.llm.local_models import processor_dtype, transformers_lock

MODELS = {size: f"openai/whisper-{size}" for size in ("tiny", "base", "small", "medium", "large-v3-turbo")}
SAMPLE_RATE = 16_000
LONGEST_MINUTES = 30
WINDOW = 30 * SAMPLE_RATE  # what Whisper hears at once
BEAMS = 5  # as in Whisper's own command, which mishears less than a greedy search
SILENCE = 1e-3
_MIME_TYPES = {"MP3": "audio/mpeg", "WAV": "audio/wav", "FLAC": "audio/flac", "OGG": "audio/ogg"}


def check(data: bytes) -> None:
    """Refuse what could not be transcribed. The message is a reason, to follow the file's name."""
    import soundfile

    try:
        seconds = soundfile.info(io.BytesIO(data)).duration
    except soundfile.SoundFileError:
        raise KcdashError("it is damaged or is not MP3, WAV, Ogg, FLAC or AIFF sound") from None
    if seconds > 60 * LONGEST_MINUTES:
        raise KcdashError(f"it is longer than {LONGEST_MINUTES} minutes")


def for_browser(data: bytes) -> tuple[str, bytes]:
    """The type and bytes of a recording in a format that browsers play."""
    import soundfile

    if mime_type := _MIME_TYPES.get(soundfile.info(io.BytesIO(data)).format):
        return mime_type, data
    buffer = io.BytesIO()
    soundfile.write(buffer, samples(data), SAMPLE_RATE, format="WAV")
    return _MIME_TYPES["WAV"], buffer.getvalue()


def samples(data: bytes) -> NDArray[np.float32]:
    """One channel at Whisper's rate."""
    import soundfile
    import soxr

    try:
        sound, rate = soundfile.read(io.BytesIO(data), dtype="float32", always_2d=True)
    except soundfile.SoundFileError:
        return np.zeros(0, np.float32)
    return soxr.resample(sound.mean(axis=1), rate, SAMPLE_RATE)


class Whisper:
    def __init__(self, model: str) -> None:
        with transformers_lock:
            self._load(model)

    def _load(self, model: str) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        # The copy on disk comes first, so that a machine without a network never waits for one.
        for offline in (True, False):
            with suppress(OSError):
                self._model = WhisperForConditionalGeneration.from_pretrained(
                    model, local_files_only=offline, dtype=processor_dtype()
                )
                self._processor = WhisperProcessor.from_pretrained(model, local_files_only=offline)
                return
        raise KcdashError(
            f"The speech model {model} is not on this machine and could not be downloaded. "
            "Connect to the internet once, or type the transcripts on the Questions page."
        )

    def transcribe(self, data: bytes) -> str:
        """The words, in the language that is spoken."""
        sound = samples(data)
        if np.abs(sound).max(initial=0) < SILENCE:  # Whisper invents words for silence
            return ""
        long = len(sound) > WINDOW
        heard = self._processor(
            sound,
            sampling_rate=SAMPLE_RATE,
            return_tensors="pt",
            return_attention_mask=True,
            truncation=not long,
            padding="longest" if long else "max_length",
        )
        tokens = self._model.generate(
            **heard.to(self._model.dtype), task="transcribe", num_beams=BEAMS, return_timestamps=long
        )
        return self._processor.batch_decode(tokens, skip_special_tokens=True)[0].strip()
