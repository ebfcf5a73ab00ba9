"""The report on a KC model."""
