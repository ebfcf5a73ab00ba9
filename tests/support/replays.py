"""What other servers are known to do, played by the loopback server."""

import threading
import time

from tests.support.openai_server import Answer, echo, error, vector_of


def one_at_a_time(answer, seconds):
    turn = threading.Lock()

    def in_turn(body):
        with turn:
            time.sleep(seconds)
            return answer(body)

    return in_turn


class Ollama:
    """An `intercept` that behaves as Ollama 0.24 was seen to, with a word for a token."""

    def __init__(self, context=4096, capabilities=("completion",), reply_tokens=20, answer=echo):
        self.answer = answer
        self.context, self.capabilities, self.reply_tokens = context, capabilities, reply_tokens
        self.read = []  # what the model got to see of each question
        self.chats = []

    def __call__(self, call):
        match call.path:
            case "/":
                return Answer(b"Ollama is running")
            case "/api/show":
                return Answer({"capabilities": self.capabilities})
            case "/api/chat":
                return self._chat(call.body)
            case "/v1/chat/completions":
                words = call.body["messages"][1]["content"][-1]["text"].split()
                self.read.append(" ".join(words[-self.context :]))
        return None

    def _chat(self, body):
        self.chats.append(body)
        context = body["options"].get("num_ctx", self.context)
        text = "\n".join(message["content"] for message in body["messages"][1:])
        words = text.split()
        if len(words) > context and body.get("truncate") is False:
            return Answer({"error": "the input length exceeds the context length"}, 400)
        self.read.append(" ".join(words[-context:]))
        room = context - len(words) if body.get("shift") is False else self.reply_tokens
        written = min(self.reply_tokens, body["options"]["num_predict"], room)
        completion = self.answer({"messages": [None, {"content": [{"text": text}]}]})
        message = completion.body["choices"][0]["message"]
        ending = "stop" if written == self.reply_tokens else "length"
        counts = {"prompt_eval_count": len(words), "eval_count": written}
        return Answer({"message": message, "done_reason": ending, **counts})


def gemini_embeddings(call):
    inputs = call.body["input"]
    if len(inputs) > 100:
        message = "* BatchEmbedContentsRequest.requests: at most 100 requests can be in one batch\n"
        return Answer([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)
    data = [{"embedding": vector_of(text), "index": number} for number, text in enumerate(inputs)]
    del data[0]["index"]
    return Answer({"data": data})


def vllm(context, message):
    """An `answer` that refuses a request whose characters and length limit exceed the context."""

    def answer(body):
        limit = body.get("max_tokens") or body.get("max_completion_tokens") or 0
        if len(body["messages"][1]["content"][0]["text"]) + limit > context:
            return error(400, message, 400, "BadRequestError")
        return echo(body)

    return answer


def batch_queue(server, most_requests, stated_limit):
    """An `intercept` under which a batch ends when first checked, and fails whole if it is too large."""
    message = (
        f"Enqueued token limit reached for gpt-6-luna in organization org-1. Limit: {stated_limit:,} "
        "enqueued tokens. Please try again once some in_progress batches have been completed."
    )

    def intercept(call):
        batch = server.batches.get(call.path.removeprefix("/v1/batches/"))
        if batch and len(server.batch_lines(batch["id"])) > most_requests:
            errors = {"data": [{"code": "token_limit_exceeded", "message": message}]}
            batch.update(status="failed", errors=errors)
        elif batch and batch["status"] == "in_progress":
            server.end_batch(batch["id"])

    return intercept
