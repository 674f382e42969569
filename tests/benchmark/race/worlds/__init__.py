"""Four invented worlds. Changing the held-out one after a run on it would make its score meaningless."""

from tests.benchmark.race.worlds import depot, kennel, library, office

WORLDS = {"library": library.WORLD, "office": office.WORLD, "depot": depot.WORLD, "kennel": kennel.WORLD}


def _all_of(*names):
    return [(name, number) for name in names for number in range(len(WORLDS[name].tasks))]


SETS = {
    "sample": [("library", number) for number in (5, 13, 22)] + [("office", number) for number in (6, 14, 21)],
    "tuning": _all_of("library", "office", "depot"),
    "held-out": _all_of("kennel"),
}
"""The sample is for choosing each contender's options: a question, a change and a non-change from two tuning worlds."""
