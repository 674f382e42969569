import asyncio

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ModelRefusalMiddleware, ToolErrorMiddleware
from langchain_openai import ChatOpenAI

from tests.benchmark.contenders import KEY, MODEL, TASK, NoSetting


def build(url, tools, settings):
    if "token_budget" in settings:
        raise NoSetting
    middleware = []
    if settings.get("guarded"):  # Otherwise it gets no turn cap: its own is high enough, and middleware takes time.
        middleware = [
            ModelCallLimitMiddleware(run_limit=settings["max_turns"], exit_behavior="error"),
            ModelRefusalMiddleware(),
            ToolErrorMiddleware(lambda error, request: f"Error: {error}"),
        ]
    options = {"timeout": settings["timeout"], "max_retries": 0} if "timeout" in settings else {}
    model = ChatOpenAI(model=MODEL, base_url=url, api_key=KEY, streaming=settings.get("stream", False), **options)
    agent = create_agent(model, tools, middleware=middleware)
    agent.step_timeout = settings.get("tool_timeout")

    def run():
        question = {"messages": [{"role": "user", "content": TASK}]}
        if agent.step_timeout:  # Only the async form enforces it.
            return asyncio.new_event_loop().run_until_complete(agent.ainvoke(question))["messages"][-1].text
        return agent.invoke(question)["messages"][-1].text

    return run
