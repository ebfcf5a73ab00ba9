"""From questions to a KC model and its map."""
