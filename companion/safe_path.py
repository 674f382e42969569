"""Under `python -m companion`, take the current folder off the import path: it may hold a student's openai.py.

Python runs the package's `__init__` before its `__main__`, so `__init__` imports this before anything else.
"""

import sys

_is_being_run = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].removeprefix("-m") == "companion"
if _is_being_run and not sys.flags.safe_path:
    del sys.path[0]
