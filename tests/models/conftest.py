from tests.support.fixtures import live, serve

__all__ = ["live", "serve"]
