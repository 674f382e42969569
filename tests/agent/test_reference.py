"""The manual keeps up with the code."""

import importlib
import re
from dataclasses import fields
from pathlib import Path

import pytest

from companion import Stop
from companion.agent.options import ToolOptions
from companion.models.providers import PROVIDERS

DOCS = Path(__file__).parents[2] / "docs"


def undocumented(names, page="reference.md"):
    code = " ".join(re.findall(r"(?<!`)`([^`\n]+)`", (DOCS / page).read_text(encoding="utf-8")))
    return [name for name in names if not re.search(rf"\b{re.escape(name)}\b", code)]


@pytest.mark.parametrize("part", ["", ".world", ".views", ".exercises", ".evaluation"])
def test_every_public_name_is_in_the_reference(part):
    assert undocumented(importlib.import_module(f"companion{part}").__all__) == []


def test_every_option_and_stop_is_in_the_reference():
    assert undocumented([*(option.name for option in fields(ToolOptions)), *Stop]) == []


def test_every_default_model_is_in_going_live():
    assert undocumented([provider.model for provider in PROVIDERS.values()], "going-live.md") == []
