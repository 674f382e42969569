"""A stand-in for the little of google.colab that the course uses."""

import os
from pathlib import Path


class files:
    @staticmethod
    def upload():
        """As in Colab, {name: bytes}, which is empty when the upload is cancelled. UPLOAD names the file chosen."""
        chosen = Path(os.environ.get("UPLOAD", ""))
        return {chosen.name: chosen.read_bytes()} if chosen.name else {}
