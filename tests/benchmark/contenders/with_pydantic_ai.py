from pydantic_ai import Agent, ToolFailed, UsageLimits
from pydantic_ai.capabilities import Hooks, RaiseContentFilterError
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.benchmark.contenders import KEY, MODEL, TASK

LIMITS = {"max_turns": "request_limit", "token_budget": "total_tokens_limit"}


async def tell_the_model(context, *, error, **_):
    raise ToolFailed(f"Error: {error}")


async def drain(context, events):
    async for _ in events:
        pass


def build(url, tools, settings):
    guards = [Hooks(tool_execute_error=tell_the_model), RaiseContentFilterError()] if settings.get("guarded") else None
    agent = Agent(
        OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=url, api_key=KEY)),
        name="benchmark",
        tools=tools,
        tool_timeout=settings.get("tool_timeout"),
        capabilities=guards,
    )
    options = {
        "usage_limits": UsageLimits(**{theirs: settings[ours] for ours, theirs in LIMITS.items() if ours in settings}),
        "timeout": settings.get("timeout"),
        "event_stream_handler": drain if settings.get("stream") else None,
    }
    return lambda: agent.run_sync(TASK, **options).output
