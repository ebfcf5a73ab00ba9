"""Tagging questions with the instructor's own objectives, or with the KCs of any model."""
