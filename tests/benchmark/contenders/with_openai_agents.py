import asyncio

from agents import (
    Agent,
    ModelSettings,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    function_tool,
    set_tracing_disabled,
)
from openai import AsyncOpenAI

from tests.benchmark.contenders import KEY, MODEL, TASK, NoSetting
from tests.benchmark.tools import as_async

set_tracing_disabled(True)
LOOP = asyncio.new_event_loop()  # asyncio.run would wait for the thread of a tool that has timed out.


def build(url, tools, settings):
    if "token_budget" in settings:
        raise NoSetting
    tool_options, run_options = {}, {}
    if settings.get("guarded"):
        tool_options["failure_error_function"] = lambda context, error: f"Error: {error}"
        run_options["run_config"] = RunConfig(tool_not_found_behavior="return_error_to_model")
    if "tool_timeout" in settings:
        tools, tool_options["timeout"] = map(as_async, tools), settings["tool_timeout"]
    if "max_turns" in settings:
        run_options["max_turns"] = settings["max_turns"]
    # It sends Gemini's signatures back only to a model with that name.
    model = f"gemini-{MODEL}" if settings.get("guarded") else MODEL
    streams = settings.get("stream", False)
    agent = Agent(
        name="benchmark",
        model=OpenAIChatCompletionsModel(
            model, AsyncOpenAI(base_url=url, api_key=KEY), buffer_streamed_tool_calls=streams
        ),
        model_settings=ModelSettings(timeout=settings.get("timeout")),
        tools=[function_tool(function, **tool_options) for function in tools],
    )

    async def run():
        if not streams:
            return await Runner.run(agent, TASK, **run_options)
        result = Runner.run_streamed(agent, TASK, **run_options)
        async for _ in result.stream_events():
            pass
        return result

    return lambda: LOOP.run_until_complete(run()).final_output
