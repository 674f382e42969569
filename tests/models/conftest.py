from tests.support.fixtures import folder, live, moved, record, serve, waits

__all__ = ["folder", "live", "moved", "record", "serve", "waits"]
