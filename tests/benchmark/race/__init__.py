"""The race: how many tasks each agent solves on one model. docs/race.md has the method and the results."""
