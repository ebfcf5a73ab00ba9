"""A stand-in for a chatbot, which knows the subjects of the wordy course."""

import re

from tests.support.openai_server import completion, text_of
from tests.support.wordy_course import SUBJECTS


def skill_of(text):
    """Its topic and name. Any question outside SUBJECTS is about its own last long word."""
    words = re.findall(r"[a-z]+", text.lower())
    subject = next((one for one in SUBJECTS if set(one.split()) & set(words)), None)
    if subject is None:
        return "Other", f"Explain {max(reversed(words), key=len)}"
    return ("Odd", "Even")[SUBJECTS.index(subject) % 2], f"Explain {subject}"


def questions_in(prompt):
    asked = prompt.partition("\nQUESTIONS\n")[2]
    return {int(number): text for number, text in re.findall(r"^(\d+)\. (.*)$", asked, re.MULTILINE)}


def reply_to(prompt, skill_of=skill_of):
    """A sound reply to any of kcdash's prompts."""
    asked, fenced = prompt.partition("\nQUESTIONS\n")[2], "```\n{}\nEND\n```".format
    if groups := re.findall(r"^(G\d+)\n(.*)", asked, re.MULTILINE):
        return fenced(
            "\n".join(f"{group} | {' | '.join(skill_of(text))} | Can do it." for group, text in groups)
        )
    listed = re.findall(r"^S(\d+) \| (.*)$", prompt.partition("\nQUESTIONS\n")[0], re.MULTILINE)
    first = re.search(r"^S(\d+) \| topic \| name", prompt, re.MULTILINE)
    new, tags = {}, []
    for number, text in questions_in(prompt).items() or enumerate(
        re.findall(r"^- (.*)", asked, re.MULTILINE)
    ):
        topic, name = skill_of(text)
        known = next((n for n, line in listed if name.removeprefix("Explain ") in line), None)
        skill = known or (first and new.setdefault((topic, name), int(first[1]) + len(new)))
        quote = " ".join(text.removeprefix("(same scenario) ").partition(" [")[0].split()[-4:])
        tags.append(f"{number} | {quote} | {f'S{skill}' if skill else 'none'}")
    skills = [f"S{number} | {topic} | {name} | Can do it." for (topic, name), number in new.items()]
    return fenced("\n".join(skills + (tags if questions_in(prompt) else [])))


def answer(body):
    """The same, as the test server's `answer`."""
    return completion(reply_to(text_of(body)))


def converse(task):
    """Paste replies until no prompt is left, and give their number."""
    pastes = 0
    while prompts := task.prompts():
        task.paste(reply_to(prompts[0].text))
        pastes += 1
    return pastes
