"""Texts as vectors, from a model on this machine or from an endpoint."""
