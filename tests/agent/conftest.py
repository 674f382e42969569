from tests.support.fixtures import live, moved, serve, waits

__all__ = ["live", "moved", "serve", "waits"]
