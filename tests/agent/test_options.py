"""Options are declared once, and seen by Shift+Tab."""

import inspect
from dataclasses import fields

import numpy
import pytest

import companion
from companion.agent.options import Options, ToolOptions
from tests.support.clients import script


@pytest.mark.parametrize("name", [name for name in companion.__all__ if name.startswith("run_")])
def test_shift_tab_shows_and_explains_every_option(name):
    agent = getattr(companion, name)
    parameters = inspect.signature(agent).parameters
    options = fields(ToolOptions if "tools" in parameters else Options)
    assert {option.name: option.default for option in options}.items() <= {
        name: parameter.default for name, parameter in parameters.items()
    }.items()
    assert [option.name for option in options if option.name not in agent.__doc__] == []
    assert "Annotated" not in str(inspect.signature(agent))


def test_numbers_from_numpy_are_numbers():
    assert (
        companion.run_agent("Go.", **script("A", "B"), max_turns=numpy.int64(2), timeout=numpy.float32(60)).stop
        == "max_turns"
    )
