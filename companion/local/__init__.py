"""`connect("local")`: the course's model on this computer. docs/local.md describes it."""

from companion.local.models import EMBEDDING_MODEL, SERVER_NAME, LocalModel
from companion.local.wire import PATIENCE, LocalWire

__all__ = ["EMBEDDING_MODEL", "PATIENCE", "SERVER_NAME", "LocalModel", "LocalWire"]
