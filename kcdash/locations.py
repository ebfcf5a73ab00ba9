"""Where courses, the app's scripts and the sample live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the top-level app files inside the package.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLE_FOLDER = APP_FOLDER / "data" / "sample"


def courses_folder() -> Path:
    return Path(os.environ.get("KCDASH_HOME") or platformdirs.user_data_dir("kcdash", appauthor=False))
