"""What is sent to vLLM, and its faults, on a stand-in. tests/real_vllm has a real server."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch

from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter.language_model import SoftPrompt
from mind2matter.language_model.vllm import VllmModel
from tests.processes import free_port

PROMPT = SoftPrompt((1, 3), torch.ones(1000, 32)[:3])


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": self.server.model}]})

    def do_POST(self):
        self.server.asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.server.reply:
            self.send(*self.server.reply)
        else:
            self.rfile.read(1)  # until the client gives up

    def send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(mistral):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.model, server.url = mistral, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def completion(text, reason="stop"):
    return 200, {"choices": [{"text": text, "finish_reason": reason}]}


def test_the_whole_prompt_is_sent_as_embeddings_with_no_penalty(server):
    server.reply = completion(" A cat.\n")
    model = VllmModel(server.model, server.url + "/v1/")
    assert model.write(PROMPT, 10) == "A cat."
    saved = base64.b64decode(server.asked["prompt_embeds"])
    expected = torch.cat([model.vocabulary.embed([1, 3]), PROMPT.embeddings])
    assert torch.equal(torch.load(io.BytesIO(saved)), expected)
    assert len(saved) < 5000
    assert not [field for field in server.asked if field == "prompt" or "penalty" in field]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion("A", "length"), "cut off"),
        (completion("A red cat."), "ignored `structured_outputs`"),
        ((400, {"error": "You must set `--enable-prompt-embeds`"}), "Start it with --enable"),
        ((401, {"error": "Unauthorized"}), "Set MIND2MATTER_SECRET"),
        ((500, {"error": "the engine died"}), "500: .*the engine died"),
        (None, "no reply in 1 s"),
    ],
)
def test_each_fault_is_named(server, reply, message):
    server.reply = reply
    with pytest.raises(Mind2MatterError, match=message):
        VllmModel(server.model, server.url, timeout=1).choose(PROMPT, ["A cat.", "Cat."])


def test_a_server_that_is_down_or_holds_another_model_is_refused_at_start(server):
    with pytest.raises(UnavailableError, match="correct MIND2MATTER_VLLM_URL"):
        VllmModel(server.model, f"http://127.0.0.1:{free_port()}")
    with pytest.raises(UnavailableError, match="not 'other'"):
        VllmModel("other", server.url)
