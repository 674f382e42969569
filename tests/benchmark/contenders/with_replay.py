"""Our loop on the course's own recordings, to weigh what a learner with no key runs."""

from companion import run_agent


def build(url, tools, settings):
    return lambda: run_agent("What is 15% of 87?", show=False).answer
