"""One way to reach a language model, wherever it runs."""
