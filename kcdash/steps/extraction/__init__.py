"""From questions to raw KCs and embeddings."""
