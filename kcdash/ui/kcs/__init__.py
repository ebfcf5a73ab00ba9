"""The parts of the KCs page."""
