"""The plain, immutable types that every other package speaks in."""
