"""Marking a class's work. These names are for a file of private exercises: see docs/marking.md."""

from companion.marking.cases import Outcome, Script, case
from companion.marking.examples import check_examples
from companion.marking.private import private

__all__ = ["Outcome", "Script", "case", "check_examples", "private"]
