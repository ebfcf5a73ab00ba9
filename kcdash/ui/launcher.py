"""Starting the app."""

import threading
import time

from kcdash import library
from kcdash.locations import APP_FOLDER

WARM_UP_AFTER = 1.5  # seconds, in which the home page is drawn


def launch(*, port: int | None = None, open_browser: bool = True) -> None:
    """Serve the app until interrupted. Streamlit reads `.streamlit/config.toml` beside `app.py`."""
    from streamlit.web.cli import main as streamlit

    options = [] if port is None else [f"--server.port={port}"]
    if not open_browser:
        options.append("--server.headless=true")
    if not library.course_paths():  # someone who has a course would click at once, and be slowed
        threading.Thread(target=_warm_up, daemon=True).start()
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="kcdash")


def _warm_up() -> None:
    time.sleep(WARM_UP_AFTER)
    from kcdash.drafting.clustering.layout import start_umap_early
    from kcdash.warm_up import warm_up

    start_umap_early()
    warm_up()
