"""A course's questions, and their links to items."""
