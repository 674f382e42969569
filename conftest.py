"""Every test, and every kernel that a test starts, replays the course's recordings and sees no key."""

import os

for name in list(os.environ):
    if name.startswith(("COMPANION_", "OPENAI_")) or name.endswith("_API_KEY"):
        del os.environ[name]
os.environ["COMPANION_REPLAY_ONLY"] = "1"
