"""`connect("local")` beside Ollama, on one file of weights. It needs `ollama` on PATH.

The file is the course's own download, or the one that BENCHMARK_GGUF names.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

from companion import connect
from companion.local import LocalModel
from companion.local.server import running_servers, server_for
from tests.benchmark.processes import require
from tests.benchmark.report import Goal, Section, figure, table

ROUNDS = 3
REPLY_TOKENS = 64
TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n<think>\n\n</think>\n"
)


@contextmanager
def ollama(file: Path, home: Path):
    """An Ollama of its own, with its defaults, that has `file` as the model `course`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    env = os.environ | {"HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_MODELS": str(home), "OLLAMA_NO_CLOUD": "1"}
    quietly = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (home / "Modelfile").write_text(f'FROM {file}\nTEMPLATE """{TEMPLATE}"""\n', encoding="utf-8")
    with subprocess.Popen(["ollama", "serve"], **quietly) as server:
        try:
            while subprocess.call(["ollama", "list"], **quietly):
                require(server.poll() is None, "Ollama did not start.")
                time.sleep(0.2)
            failed = subprocess.call(["ollama", "create", "course", "-f", home / "Modelfile"], **quietly)
            require(not failed, f"Ollama did not take {file}.")
            yield connect("ollama", base_url=f"http://{host}/v1", model="course")
        finally:
            server.terminate()


def timed(connection, messages, tokens=1):
    client, model = connection
    started = time.perf_counter()
    reply = client.chat.completions.create(model=model, messages=messages, max_tokens=tokens, temperature=0)
    return time.perf_counter() - started, reply


def tokens_a_second(connection) -> float:
    """The prompt is read in a call of its own first, so that this is writing alone."""
    messages = [{"role": "user", "content": "Write a long story about a lighthouse."}]
    timed(connection, messages)
    seconds, reply = timed(connection, messages, REPLY_TOKENS)
    return reply.usage.completion_tokens / seconds


def beside_a_busy_core(connection) -> float:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True) as other_work:
        try:
            return tokens_a_second(connection)
        finally:
            other_work.kill()


def two_turns(connection) -> tuple[float, float]:
    notes = " ".join(f"Order {1000 + number} was sent on day {number}." for number in range(50))
    messages = [{"role": "user", "content": f"{notes} Say OK."}]
    first, reply = timed(connection, messages)
    messages += [
        {"role": "assistant", "content": reply.choices[0].message.content},
        {"role": "user", "content": "Why?"},
    ]
    return first, timed(connection, messages)[0]


def seconds_to_ready(model: LocalModel) -> float:
    started = time.perf_counter()
    server = server_for(model)
    seconds = time.perf_counter() - started
    server.stop()
    return seconds


def measure() -> Section:
    require(shutil.which("ollama"), "Put `ollama` on PATH. conda-forge has it.")
    model = LocalModel.of(os.environ.get("BENCHMARK_GGUF"))
    file = model.prepare()
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, XDG_CACHE_HOME=scratch):  # Its own servers.
        try:
            with ollama(file, Path(scratch)) as theirs:  # It copies the file, which also warms the disk.
                ready = median(seconds_to_ready(model) for _ in range(ROUNDS))
                both = {"`local`": connect("local", model=file, replay=False), "Ollama": theirs}
                rounds = [[tokens_a_second(connection) for connection in both.values()] for _ in range(ROUNDS)]
                speeds = [median(column) for column in zip(*rounds, strict=True)]
                crowded = beside_a_busy_core(both["`local`"])
                turns = [two_turns(connection) for connection in both.values()]
                version = subprocess.check_output(["ollama", "--version"], stderr=subprocess.STDOUT, text=True)
        finally:
            for server in running_servers():
                server.stop()
    header = [model.name, "Tokens a second", "A first turn of 750 tokens (s)", "The next turn (s)"]
    names = ["`local`", f"Ollama {version.split()[-1]}"]
    rows = [[name, *map(figure, [speed, *pair])] for name, speed, pair in zip(names, speeds, turns, strict=True)]
    goals = [
        Goal("Time for each token, against Ollama's", speeds[1] / speeds[0], 1, "x"),
        Goal("Time for each token while another program keeps a core busy, against idle", speeds[0] / crowded, 3, "x"),
        Goal("Ready, from a warm disk", ready, 10, " s"),
        Goal("The next turn, against the first", turns[0][1] / turns[0][0], 0.2, "x"),
    ]
    return Section([table(header, rows)], goals, ["xllamacpp"])
