"""From a KC model to files."""
