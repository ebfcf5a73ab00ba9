"""Every page's code goes through the few helpers that keep it on the right course."""

import ast

from kcdash.locations import APP_FOLDER

SOURCES = [APP_FOLDER / "app.py", *APP_FOLDER.glob("pages/*.py"), *APP_FOLDER.glob("kcdash/ui/**/*.py")]
ONLY_IN = {"st.fragment": "actions.py", "st.page_link": "shell.py", "st.switch_page": "shell.py"}


def nodes():
    return [(path, node) for path in SOURCES for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def test_every_callback_is_guarded():
    callbacks = [
        (f"{path.name}:{node.lineno}", ast.unparse(node.value))
        for path, node in nodes()
        if isinstance(node, ast.keyword)
        and node.arg in ("on_click", "on_change", "on_select", "on_submit", "on_dismiss")
        and not isinstance(node.value, ast.Constant)
    ]
    assert len(callbacks) > 20
    assert [place for place, code in callbacks if not code.startswith("guarded(")] == []


def test_fragments_and_links_go_through_the_helpers():
    uses = {
        (ast.unparse(node), path.name)
        for path, node in nodes()
        if isinstance(node, ast.Attribute) and ast.unparse(node) in ONLY_IN
    }
    assert uses == set(ONLY_IN.items())


def test_no_number_column_has_a_step():
    """Streamlit would cut the digits off there, and show 18% beside a sentence that says 19%."""
    stepped = [
        f"{path.name}:{node.lineno}"
        for path, node in nodes()
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("NumberColumn", "number"))
        and "step" in {keyword.arg for keyword in node.keywords}
    ]
    assert stepped == []
