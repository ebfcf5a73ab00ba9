"""Key phrases of questions, found with no language model."""
