"""Insights: what to change in the course, and who needs help."""
