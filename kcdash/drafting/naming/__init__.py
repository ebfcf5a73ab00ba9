"""Names and descriptions for KCs from a language model, on this machine or at an endpoint."""
