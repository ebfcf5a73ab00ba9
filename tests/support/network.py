from pathlib import Path


class Offline:
    """Environment variables that keep a child process on loopback."""

    def __init__(self, folder):
        self._log = folder / "refused-hosts"
        self._log.touch()
        self.env = {"PYTHONPATH": str(Path(__file__).with_name("offline")), "REFUSED_HOSTS": str(self._log)}

    def refused(self):
        return set(self._log.read_text().split())
