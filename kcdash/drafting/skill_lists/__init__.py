"""A language model writes one list of skills for a whole course, and tags each question with it."""
