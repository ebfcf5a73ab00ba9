"""A loopback server that speaks OpenAI's protocol: chat, embeddings, files and batches."""

import email
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


class Answer(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def text_of(body):
    return "\n".join(part.get("text", "") for part in body["messages"][1]["content"])


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Answer({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})


def error(status, message="It went wrong.", code=None, kind=None, headers=()):
    return Answer({"error": {"message": message, "code": code, "type": kind}}, status, headers)


def echo(body):
    """A KC named after the request's second line, so that a test can tell whose answer it is."""
    line = text_of(body).splitlines()[:2][-1]
    kc = {"name": f"Skill of {line}", "description": "Made up by the test server."}
    return completion(json.dumps({"knowledge_components": [kc]}))


def vector_of(text):
    return [1.0, zlib.crc32(text.encode()) % 100 / 10, len(text)]


class OpenAIServer(ThreadingHTTPServer):
    """Set `answer` to script the chat endpoint, and `intercept` to get in front of any other."""

    request_queue_size = 128
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls, self.files, self.batches = [], {}, {}
        self.answer = echo
        self.intercept = lambda call: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed and time out on purpose."""

    @property
    def chats(self):
        return [call.body for call in self.calls if call.path == "/v1/chat/completions"]

    def batch_lines(self, batch_id):
        return [json.loads(line) for line in self.files[self.batches[batch_id]["input_file_id"]].splitlines()]

    def end_batch(self, batch_id, status="completed", answered=None):
        """Answer the first requests, in reverse order, and let the others expire."""
        results = {"output_file_id": [], "error_file_id": []}
        for number, line in enumerate(self.batch_lines(batch_id)):
            result = {"custom_id": line["custom_id"], "response": None, "error": {"code": "batch_expired"}}
            if answered is None or number < answered:
                answer = self.answer(line["body"])
                result.update(response={"status_code": answer.status, "body": answer.body}, error=None)
            good = result["response"] and result["response"]["status_code"] == 200
            results["output_file_id" if good else "error_file_id"].insert(0, json.dumps(result))
        files = {field: self._keep("\n".join(lines).encode()) for field, lines in results.items() if lines}
        self.batches[batch_id].update(status=status, **files)

    def route(self, call):
        match call.path.partition("?")[0].split("/")[2:]:
            case ["chat", "completions"]:
                return self.answer(call.body)
            case ["embeddings"]:
                data = [
                    {"index": n, "embedding": vector_of(text)} for n, text in enumerate(call.body["input"])
                ]
                return Answer({"data": data[::-1], "usage": {"prompt_tokens": len(data)}})
            case ["files"]:
                head = f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode()
                parts = email.message_from_bytes(head + call.raw).get_payload()
                file = next(part for part in parts if part.get_filename())
                return Answer({"id": self._keep(file.get_payload(decode=True))})
            case ["files", file_id, "content"]:
                return Answer(self.files[file_id])
            case ["batches"] if call.raw:
                batch = {"id": f"batch-{len(self.batches)}", "status": "in_progress", **call.body}
                return Answer(self.batches.setdefault(batch["id"], batch))
            case ["batches"]:
                return Answer({"data": list(self.batches.values()), "has_more": False})
            case ["batches", batch_id, *action] if batch_id in self.batches:
                if action == ["cancel"]:
                    self.batches[batch_id]["status"] = "cancelling"
                return Answer(self.batches[batch_id])
        return error(404, "Not found.")

    def _keep(self, content):
        file_id = f"file-{len(self.files)}"
        self.files[file_id] = content
        return file_id


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.calls.append(call)
        answer = self.server.intercept(call) or self.server.route(call)
        payload = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for header in (
            *answer.headers,
            ("Content-Type", "application/json"),
            ("Content-Length", len(payload)),
        ):
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    do_GET = do_HEAD = do_POST

    def log_message(self, *_):
        pass
