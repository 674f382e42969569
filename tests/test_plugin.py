"""The pytest plugin, in a user's own project, against a loopback server whose replies are scripted."""

import json

import pytest

from tests.support.fixtures import moved, serve  # noqa: F401
from tests.support.server import KEY, fails, says, vectors

pytest_plugins = ["pytester"]

AGENT = """
def greet(client, model, name):
    try:
        reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": f"Greet {name}."}])
    except Exception:
        return "Hello, stranger."
    return reply.choices[0].message.content
"""
TESTS = """
from agent import greet

def test_greeting(recorded):
    client, model = recorded
    assert greet(client, model, "Zoë").startswith("Hello")

def test_nothing_to_do_with_models():
    pass
"""


@pytest.fixture
def server(request):
    return request.getfixturevalue("serve")(lambda body: vectors(body) if "input" in body else says("Hello, {KEY}."))


@pytest.fixture
def project(server, pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr("companion.models.keys._ask", lambda name: "")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    pytester.makepyfile(agent=AGENT, test_agent=TESTS)
    pytester.test = lambda *options: pytester.runpytest("-p", "companion.testing", *options)
    return pytester


def stored(project):
    return [json.loads(path.read_bytes()) for path in project.path.glob("recordings/test_agent/*.json")]


def test_record_once_then_replay_with_no_key(project, server, monkeypatch):
    first = project.test()
    first.assert_outcomes(passed=1, failed=1)
    assert "pytest --record-from local" in first.stdout.str()
    monkeypatch.setenv("COMPANION_API_KEY", KEY)
    for made in ("1 new recording", "0 new recordings"):
        result = project.test("--record-from", server.url)
        result.assert_outcomes(passed=2)
        assert f"Made {made} from test." in result.stdout.str()
    assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}"]
    assert [one["reply"]["message"]["content"] for one in stored(project)] == ["Hello, [key hidden]."]
    monkeypatch.setenv("COMPANION_PROVIDER", server.url)
    monkeypatch.setenv("COMPANION_RECORD", "1")
    monkeypatch.chdir(project.mkdir("elsewhere"))
    project.test(project.path).assert_outcomes(passed=2)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("Greet", "Welcome", ["*yours:    Welcome Zoë.", "*recorded: Greet Zoë."]),
        ("model=model", "model='larger'", ["*differs in model:", "*yours:    larger"]),
    ],
)
def test_a_change_fails_and_is_shown_though_the_agent_catches_the_error(project, server, old, new, difference):
    project.test("--record-from", server.url)
    project.makepyfile(agent=AGENT.replace(old, new))
    result = project.test()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(difference)
    project.test("--record-from", server.url).assert_outcomes(passed=2)
    project.test().assert_outcomes(passed=2)


def test_a_missing_recording_fails_the_run_even_where_a_failure_is_expected(project):
    project.makepyfile(test_agent=TESTS.replace("def test_greeting", "import pytest\n@pytest.mark.xfail\ndef test_it"))
    assert project.test().ret == pytest.ExitCode.TESTS_FAILED


def test_a_failed_call_fails_the_test_and_records_nothing(project, server):
    server.replies = [fails(402)]
    result = project.test("--record-from", server.url)
    result.assert_outcomes(passed=1, failed=1)
    assert ("no credit" in result.stdout.str(), stored(project)) == (True, [])


def test_a_recorded_refusal_is_the_codes_to_handle(project, server):
    server.replies = [fails(400, code="context_length_exceeded")]
    project.test("--record-from", server.url).assert_outcomes(passed=2)
    project.test().assert_outcomes(passed=2)


def test_two_models_are_not_mixed(project, server):
    project.test("--record-from", server.url)
    assert "one model's" in project.test("--record-from", server.url, "--record-model", "other").stdout.str()
    assert len(server.requests) == 1


def test_a_providers_usual_model_does_not_stand_in_for_the_one_in_the_code(project, server, request):
    request.getfixturevalue("moved")("ollama", server)
    project.makepyfile(agent=AGENT.replace("model=model", "model='mine'"))
    assert "Your code asks for mine" in project.test("--record-from", "ollama").stdout.str()
    project.test("--record-from", "ollama", "--record-model", "mine").assert_outcomes(passed=2)
    assert [request.body["model"] for request in server.requests] == ["mine"]


def test_embeddings_and_streams_replay(project, server):
    project.makepyfile(
        test_agent="""
        def test_both(recorded):
            client, model = recorded
            assert client.embeddings.create(model="mini", input="a b").data[0].embedding[0] == 3
            hello = [{"role": "user", "content": "Hi."}]
            chunks = client.chat.completions.create(model=model, messages=hello, stream=True)
            assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks).startswith("Hello")
        """
    )
    project.test("--record-from", server.url).assert_outcomes(passed=1)
    project.test().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--record-model x", "needs --record-from"),
        ("--record-from gemeni", "no provider called"),
        ("--record-from gemini", "GEMINI_API_KEY"),
    ],
)
def test_a_wrong_option_is_explained_before_any_test(project, options, message):
    result = project.test(*options.split())
    assert (result.ret, message in result.stderr.str()) == (pytest.ExitCode.USAGE_ERROR, True)
