from smolagents import LogLevel, OpenAIModel, ToolCallingAgent, tool

from tests.benchmark.contenders import KEY, MODEL, TASK, NoAnswer, NoSetting


def build(url, tools, settings):
    if settings.keys() & {"token_budget", "tool_timeout"}:
        raise NoSetting
    patience = {"timeout": settings["timeout"], "max_retries": 0} if "timeout" in settings else {}
    agent = ToolCallingAgent(
        tools=[tool(function) for function in tools],
        model=OpenAIModel(MODEL, api_base=url, api_key=KEY, client_kwargs=patience),
        verbosity_level=LogLevel.OFF,
        stream_outputs=settings.get("stream", False),
    )

    def run():
        # The full result is the only way to tell an answer from the best guess that it asks for at the turn cap.
        full = settings.get("guarded", False)
        result = agent.run(TASK, max_steps=settings.get("max_turns"), return_full_result=full)
        if full and result.state != "success":
            raise NoAnswer(result.state, "")
        return result.output if full else result

    return run
