"""The companion module of Your First Agent. Start reading at `companion/agent/loop.py`."""

from companion import safe_path  # noqa: F401
from companion.agent.agents import run_agent, run_guided_agent, run_react_agent, run_structured_agent, run_tool_agent
from companion.agent.parsing import extract_final_answer
from companion.agent.prompts import REACT_PROMPT, STRUCTURED_PROMPT, SYSTEM_PROMPT, TOOL_PROMPT
from companion.agent.run import Run, Step, ToolCall
from companion.agent.stops import GiveUp, Stop
from companion.agent.stuck import is_stuck
from companion.agent.tool import tool_schema
from companion.errors import CompanionError, FuseError, ProviderError, RecordingError, SetupError
from companion.models.connect import connect
from companion.models.embeddings import embedding_model
from companion.models.keys import find_key
from companion.models.scripted import scripted, tool_call
from companion.models.transport import sample
from companion.views.cards import show
from companion.views.source import show_source

__all__ = [
    "REACT_PROMPT",
    "STRUCTURED_PROMPT",
    "SYSTEM_PROMPT",
    "TOOL_PROMPT",
    "CompanionError",
    "FuseError",
    "GiveUp",
    "ProviderError",
    "RecordingError",
    "Run",
    "SetupError",
    "Step",
    "Stop",
    "ToolCall",
    "connect",
    "embedding_model",
    "extract_final_answer",
    "find_key",
    "is_stuck",
    "run_agent",
    "run_guided_agent",
    "run_react_agent",
    "run_structured_agent",
    "run_tool_agent",
    "sample",
    "scripted",
    "show",
    "show_source",
    "tool_call",
    "tool_schema",
]
