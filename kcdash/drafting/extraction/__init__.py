"""From a question to its raw KCs."""
