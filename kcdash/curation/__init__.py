"""Edits to a KC model, and advice on which to make."""
