"""Questions and their media, and how they match items."""
