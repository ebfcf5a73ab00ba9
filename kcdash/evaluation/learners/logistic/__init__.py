"""Knowledge tracing by logistic regression."""
