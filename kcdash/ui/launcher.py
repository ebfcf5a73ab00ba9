"""Starting the app."""

from kcdash.locations import APP_FOLDER


def launch(*, port: int | None = None, open_browser: bool = True) -> None:
    """Serve the app until interrupted. Streamlit reads `.streamlit/config.toml` beside `app.py`."""
    from streamlit.web.cli import main as streamlit

    options = [] if port is None else [f"--server.port={port}"]
    if not open_browser:
        options.append("--server.headless=true")
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="kcdash")
