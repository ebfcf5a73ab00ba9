"""Words that carry no topic in any course."""

NOUN_OPENERS = frozenset(["a", "an", "the", "of", "in", "for", "with", "by", "on", "each", "any", "this", "its", "their"])
FUNCTION_WORDS = NOUN_OPENERS | frozenset(
    ["and", "are", "which", "what", "that", "following", "given", "from", "not", "can", "true", "false", "all", "has", "have", "will", "then"]
)
VAGUE_WORDS = frozenset(["question", "answer", "statement", "option", "example"])
