"""Against a server of the test's own on 127.0.0.1, through the official client."""

import json
import re
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from learning.errors import SirlError
from learning.people.endpoint import open_chat
from sirl_desktop.exchange.reporting.feedback import model_labels
from sirl_desktop.results.language_model import ask_model, trial_table
from sirl_desktop.results.overview import read_overview
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.store.records import SessionRecord

SCRIPT = """
[[scenario]]
name = "high"
text = "Keep it high."
weights = { table_height = 1 }

[[phase]]
kind = "similarity"
queries = 2

[[phase]]
kind = "preference"
queries = 8
choose = "mutual-information"
random_share = 0.5
"""


def heights(prompt):
    return [int(each) for each in re.findall(r"table height is [a-z ]+\((\d+)", prompt)]


def higher(prompt):
    *_, first, second = heights(prompt)
    return "A and C" if "Movement C" in prompt else "AB"[second > first]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, asked))
        reply = self.server.reply(asked["messages"][0]["content"])
        status, body = reply if isinstance(reply, tuple) else (200, completion(reply))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def completion(text, reason="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("SIRL_MODEL_KEY", raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.reply = f"http://127.0.0.1:{server.server_port}/v1", [], higher
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_the_command_adds_a_model_labelled_session_and_stores_no_key(make_study, server, sirl, monkeypatch):
    monkeypatch.setenv("SIRL_MODEL_KEY", "secret-123")
    study = make_study(SCRIPT)
    done = sirl("ask-model", study.folder, "--endpoint", server.url, "--model", "tiny", "--json")
    [score] = json.loads(done.stdout)["sessions"]
    assert (score["asked"], score["skipped"], score["scored"], score["agreed"]) == (10, 0, 4, 4)
    [session] = study.store.select(SessionRecord)
    assert (session.kind, session.simulator) == ("simulated", "model-labelled: tiny")
    assert "language model tiny" in model_labels(read_overview(study, "simulated"))[0]
    assert [each.answer.pane for each in read_log(study.store)[:2]] == [1, 1]
    assert {(path, headers["Authorization"], body["model"]) for path, headers, body in server.requests} == {
        ("/v1/chat/completions", "Bearer secret-123", "tiny")
    }
    stored = b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
    assert b"secret-123" not in stored
    assert server.url.encode() not in stored


def test_the_environment_names_no_endpoint_and_lends_no_credentials(make_study, server, sirl, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/from-the-environment")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nauthorization: private")
    study = make_study(SCRIPT)
    assert "--endpoint" in sirl("ask-model", study.folder, "--model", "tiny", fails=True).stderr
    with pytest.raises(SirlError, match="full address"):
        ask_model(study.folder, "", "tiny")
    assert server.requests == []
    ask_model(study.folder, server.url, "tiny")
    assert {path for path, _, _ in server.requests} == {"/v1/chat/completions"}
    assert "private" not in str(server.requests[0][1])


def test_a_model_that_reads_the_scenario_backwards_scores_nothing(make_study, server):
    server.reply = lambda prompt: {"A": "B", "B": "A"}[higher(prompt)]
    assert ask_model(make_study(SCRIPT).folder, server.url, "tiny", 2, preferences_only=True).accuracy == 0


@pytest.mark.parametrize("reply", ["Probably A, or B", "equal", None, (200, completion("A", "length"))])
def test_an_unclear_reply_is_a_skip(make_study, server, reply):
    study, server.reply = make_study(SCRIPT), lambda prompt: reply
    trial = ask_model(study.folder, server.url, "tiny")
    assert [each.answer.outcome for each in read_log(study.store)] == ["skip"] * 10
    assert trial.accuracy is None
    assert "Most were skipped" in trial_table(trial).note


def test_examples_follow_the_scenario(make_study, server):
    trial = ask_model(make_study(SCRIPT).folder, server.url, "tiny", examples=4, preferences_only=True)
    examples = [
        each for each in server.requests[0][2]["messages"][0]["content"].split("\n\n") if "Answer:" in each
    ]
    assert [each[-1] for each in examples] == list(map(higher, examples)) == ["A", "B", "A", "B"]
    assert trial.labelled_by == "model-labelled: tiny, 4 examples"


def test_a_broken_run_is_carried_on_without_asking_again(make_study, server):
    study = make_study(SCRIPT)
    server.reply = lambda prompt: higher(prompt) if len(server.requests) != 6 else (400, {})
    with pytest.raises(SirlError, match="status 400"):
        ask_model(study.folder, server.url, "tiny")
    [score] = ask_model(study.folder, server.url, "tiny").sessions
    assert (score.participant, score.asked, len(server.requests)) == ("model-001", 10, 11)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {"error": "bad key secret-123"}), "Set its key in SIRL_MODEL_KEY.*bad key .the key"),
        ((307, {}), "status 307"),
        ((200, {"hello": 1}), "not an OpenAI-compatible endpoint"),
        ((200, "a page"), "not an OpenAI-compatible endpoint"),
    ],
)
def test_a_refusal_is_explained_and_leaves_no_session(make_study, server, monkeypatch, reply, message):
    monkeypatch.setenv("SIRL_MODEL_KEY", "secret-123")
    study, server.reply = make_study(SCRIPT), lambda prompt: reply
    with pytest.raises(SirlError, match=message):
        ask_model(study.folder, server.url, "tiny")
    assert (study.store.select(SessionRecord), len(server.requests)) == ([], 1)


def test_a_reasoning_model_is_asked_without_the_settings_that_it_refuses(server):
    def reasoning(prompt):
        refused = {"max_tokens", "temperature"} & server.requests[-1][2].keys()
        return (400, {"error": {"message": "Unsupported", "param": min(refused)}}) if refused else "B"

    server.reply = reasoning
    with open_chat(server.url, "thinker", reply_tokens=900) as chat:
        assert [chat("A or B?"), chat("A or B?")] == ["B", "B"]
    assert [body["max_completion_tokens"] for *_, body in server.requests] == [900] * 3


def test_a_slow_server_is_not_called_absent(monkeypatch):
    monkeypatch.setattr("learning.people.endpoint.TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        with open_chat(url, "slow") as chat, pytest.raises(SirlError, match="gave no reply within"):
            chat("A or B?")


def test_without_the_extra_the_message_says_how_to_get_it(make_study, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(SirlError, match=r'pip install "\.\[openai\]"'):
        ask_model(make_study(SCRIPT).folder, server.url, "tiny")
