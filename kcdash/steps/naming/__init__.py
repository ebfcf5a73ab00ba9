"""Naming a KC model's KCs and topics with a language model."""
