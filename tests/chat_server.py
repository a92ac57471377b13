"""A server on loopback that speaks the chat protocol, and misbehaves on request."""

import json
import math
import re
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def completion(content, finish_reason="stop", logprobs=None, usage=None, **message):
    message |= {"role": "assistant", "content": content}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": logprobs}
    return 200, {"choices": [choice], "usage": usage}, {}


def error(status, message="No.", headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def n_tokens(body):
    """As a tokenizer might count them: a token for each word, digit and sign."""
    return sum(len(re.findall(r"[^\W\d]+|\S", one["content"])) for one in body["messages"])


def by_word(text, body):
    """Yes, with a probability of 0.9, if the text has the word flood; else no, with 0.2."""
    yes = "flood" in text.lower()
    chance = 0.9 if yes else 0.2
    true = {"token": " true", "logprob": math.log(chance)}
    false = {"token": " false", "logprob": math.log(1 - chance)}
    tokens = [(true if yes else false) | {"top_logprobs": [true, false]}]
    logprobs = {"content": tokens} if body.get("logprobs") else None
    usage = {"prompt_tokens": n_tokens(body), "completion_tokens": 6}
    return completion(json.dumps({"relevant": yes}), logprobs=logprobs, usage=usage)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        version = self.path == "/api/version" and self.server.ollama
        self.reply(*((200, {"version": version}, {}) if version else error(404)))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = json.loads(body["messages"][-1]["content"])["document"]
        self.server.texts.append(text)
        self.server.requests.append((self.headers, body))
        self.server.paths.append(self.path)
        self.reply(*(self.server.fault(text, body) or by_word(text, body)))

    def reply(self, status, reply, headers):
        payload = json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Type": "application/json"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    """A server with its ``url``, the ``texts`` and ``requests`` so far, and a ``fault`` to set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.texts, server.requests, server.fault = [], [], lambda text, body: None
        server.paths, server.ollama = [], None  # or the version that it claims to be
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
