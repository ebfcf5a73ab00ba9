"""From raw KCs to clusters, names and map coordinates."""
