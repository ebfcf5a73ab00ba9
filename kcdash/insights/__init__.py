"""What the responses say about a course: mastery, advice on KCs, suspect questions and changes."""
