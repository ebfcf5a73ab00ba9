"""Learner models: arrays in, predictions out."""
