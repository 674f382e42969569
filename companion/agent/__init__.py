"""The agent: one loop (`loop.py`), four ways to talk to a model, and the record of a run."""
