"""Editing and reviewing a KC model."""
