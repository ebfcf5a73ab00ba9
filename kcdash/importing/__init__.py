"""From files to a course."""
