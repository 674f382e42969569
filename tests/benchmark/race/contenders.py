"""Each contender takes the task, the tools, an address and a model's name, and returns its answer or None."""

from functools import partial

from openai import AsyncOpenAI, OpenAI

import companion
from tests.benchmark.race.gateway import MOST_TURNS

CLIENT = {"api_key": "none", "timeout": 3600, "max_retries": 0}
ADVICE = (
    "Use the tools to do the user's task. Call one tool at a time, and wait for its result. "
    "Never guess an id or a fact: look it up. Change something only if the user asks for that change. "
    "When the task is done, give a short answer."
)
"""The gist of the guided agent's instructions, so that the others can be tried with it too."""


def ours(agent, task, tools, url, model, **options):
    client = OpenAI(base_url=url, **CLIENT)
    run = getattr(companion, agent)(
        task, tools, client=client, model=model, max_turns=MOST_TURNS, show=False, **options
    )
    return run.answer


def pydantic_ai(task, tools, url, model, output_tool=False, **options):
    from pydantic_ai import Agent, ModelRetry, ToolOutput
    from pydantic_ai.capabilities import Hooks
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    async def tell_the_model(context, *, error, **_):  # By default, a tool's error ends the run.
        raise ModelRetry(str(error))

    agent = Agent(
        OpenAIChatModel(
            model, provider=OpenAICompatibleProvider("llama.cpp", openai_client=AsyncOpenAI(base_url=url, **CLIENT))
        ),
        tools=tools,
        output_type=ToolOutput(str) if output_tool else str,
        retries=MOST_TURNS,
        capabilities=[Hooks(tool_execute_error=tell_the_model)],
        **options,
    )
    with agent.parallel_tool_call_execution_mode("sequential"):
        return agent.run_sync(task).output


def smolagents(agent, task, tools, url, model, **options):
    import smolagents

    runner = getattr(smolagents, agent)(
        tools=[smolagents.tool(function) for function in tools],
        model=smolagents.OpenAIModel(model, api_base=url, api_key="none", client_kwargs=CLIENT, retry=False),
        max_steps=MOST_TURNS - 1,  # It then takes one more turn, to ask for a best guess.
        verbosity_level=smolagents.LogLevel.OFF,
        **options,
    )
    return str(runner.run(task))


CONTENDERS = {
    "guided": partial(ours, "run_guided_agent"),
    "native": partial(ours, "run_tool_agent"),
    "pydantic-ai": pydantic_ai,
    "pydantic-ai/advice": partial(pydantic_ai, instructions=ADVICE),
    "pydantic-ai/advice+output-tool": partial(pydantic_ai, instructions=ADVICE, output_tool=True),
    "smolagents/code": partial(smolagents, "CodeAgent"),
    "smolagents/code+advice": partial(smolagents, "CodeAgent", instructions=ADVICE),
    "smolagents/code+schema": partial(smolagents, "CodeAgent", use_structured_outputs_internally=True),
    "smolagents/tools": partial(smolagents, "ToolCallingAgent", max_tool_threads=1),
    "smolagents/tools+advice": partial(smolagents, "ToolCallingAgent", max_tool_threads=1, instructions=ADVICE),
}
