"""A stand-in for the person and their chatbot."""

import json
import re


def ids_in(prompt):
    return re.findall(r"^id: (\w+)$", prompt, re.MULTILINE)


def reply_to(prompt):
    """A line for each question, with a KC named after its first line."""
    found = re.findall(r"^id: (\w+)$.*?^Question: (.*?)$", prompt, re.MULTILINE | re.DOTALL)
    return "\n".join(
        json.dumps(
            {"id": code, "knowledge_components": [{"name": f"Skill of {text[:40]}", "description": "d"}]}
        )
        for code, text in found
    )
