"""The Additive Factors Model and its variants."""
