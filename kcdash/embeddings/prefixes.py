"""What some embedding models were trained to find at the start of every text."""

import re

# As in intfloat/e5-small-v2 and multilingual-e5-large:f16. The instruct variants take documents bare.
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)(?![-_]instruct)", re.IGNORECASE)


def prefix_for(model: str) -> str:
    """The prefix for a model's name or folder, or "". E5 takes "query: " for clustering and similarity."""
    return "query: " if _E5.search(model) else ""
