"""Content hashes, under which slow or paid results are stored."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Hash any mix of bytes, NumPy arrays and JSON values, alike in every process."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, bytes):
            data = part
        elif hasattr(part, "tobytes"):
            data = part.tobytes()
        else:
            data = json.dumps(part, sort_keys=True).encode()
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()[:32]
