"""A chat server on loopback that records what it is asked, and answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": content, **message},
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    return (
        200,
        {"model": "seer-2030-01", "system_fingerprint": "fp_1", "choices": [choice], "usage": usage},
        {},
    )


def failure(status, message="no", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, asked = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.asked.append(asked)
            server.keys.append(self.headers["Authorization"])
            planned = server.script.pop(0) if server.script else None
        status, body, headers = planned or server.answer(asked)
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content_Type": "application/json",
            "Content_Length": len(content),
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    """The first requests get the answers in `script`, and the rest what `answer` gives."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.keys, server.script, server.lock = [], [], [], threading.Lock()
        server.answer = lambda asked: completion("the block")
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
