"""Folds, scores, verdicts and learning curves."""
