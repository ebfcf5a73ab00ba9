"""From raw KCs to a KC model and its map."""
