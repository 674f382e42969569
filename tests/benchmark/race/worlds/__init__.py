"""Three invented worlds. Changing the held-out one after a run on it would make its score meaningless."""

from tests.benchmark.race.worlds import depot, library, office

TUNING = {"library": library.WORLD, "office": office.WORLD}
HELD_OUT = "depot"
WORLDS = TUNING | {HELD_OUT: depot.WORLD}
