from companion import connect, run_tool_agent
from tests.benchmark.contenders import KEY, MODEL, TASK, NoAnswer


def build(url, tools, settings):
    client, model = connect(base_url=url, model=MODEL, api_key=KEY)
    options = {name: value for name, value in settings.items() if name != "guarded"}  # The guards are always on.
    options["parallel"] = any(tool.__name__ == "nap" for tool in tools)  # As the frameworks do by default.

    def run():
        result = run_tool_agent(TASK, tools, client=client, model=model, show=False, **options)
        if result.answer is None:
            raise NoAnswer(result.stop.value, result.reason)
        return result.answer

    return run
