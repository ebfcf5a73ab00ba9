"""Asking through Ollama's own API, as its OpenAI-compatible one drops the start of a long prompt unsaid."""

from functools import partial
from typing import Any

import httpx2
import openai
from anyio import to_thread

from kcdash.llm.client import CONNECT_SECONDS, Client, Rejected
from kcdash.llm.endpoint import OPENAI_URL
from kcdash.llm.requests import Reply, Request, read_completion

GREETING = "Ollama is running"
LARGER_CONTEXT = 16_384  # tokens, asked for only once a question has not fitted, since it takes memory
TOO_LONG = "The prompt is too long for the model's context. Raise the context length in Ollama's settings."


class Ollama:
    def __init__(self, client: Client, root: str, details: dict[str, Any]) -> None:
        """`details` is what `/api/show` says of the model."""
        self.client, self.endpoint, self.root = client, client.endpoint, root
        capabilities = details.get("capabilities") or ()
        self.sees_pictures = not capabilities or "vision" in capabilities
        self._must_think = _must_think(details)
        self._context: dict[str, int] = {}  # kept once needed, as each change loads the model again

    async def ask(self, request: Request) -> Reply:
        if request.images and not self.sees_pictures:  # Ollama would answer without them
            failure = f"The question has a picture, which {self.endpoint.model} cannot see."
            return Reply(request.key, failure=f"{failure} Choose a model with vision.")
        content = await to_thread.run_sync(request.content)
        messages = [{"role": "system", "content": request.instructions}, *map(_message, content)]
        context, larger = self._context, {"num_ctx": LARGER_CONTEXT}
        try:
            reply = await self._chat(request, messages, context)
            if reply is None and not context and (reply := await self._chat(request, messages, larger)):
                self._context = larger
        except Rejected as error:
            return Reply(request.key, failure=str(error))
        return reply or Reply(request.key, failure=TOO_LONG)

    async def _chat(self, request: Request, messages: list[Any], context: dict[str, int]) -> Reply | None:
        """None if the question and its reply do not fit in the context."""
        limit = request.reply_tokens(may_reason=self._must_think)
        body = {
            "model": self.endpoint.model,
            "messages": messages,
            "format": request.schema,
            "options": {"num_predict": limit, **context},
            "stream": False,
            "think": "low" if self._must_think else False,
            "truncate": False,
            "shift": False,  # or the prompt's start would be dropped to make room for the reply
        }
        try:
            answer = await self.client.post(f"{self.root}/api/chat", body)
        except Rejected as error:
            if error.status == 400 and "context" in str(error):
                return None
            raise
        if not isinstance(answer, dict):
            return read_completion(request.key, None, self.endpoint)
        ending, written = answer.get("done_reason"), answer.get("eval_count", 0)
        if ending == "length" and written < limit:
            return None
        completion = {
            "choices": [{"message": answer.get("message"), "finish_reason": ending}],
            "usage": {"prompt_tokens": answer.get("prompt_eval_count"), "completion_tokens": written},
        }
        return read_completion(request.key, completion, self.endpoint, as_text=request.wants_text)


def connect(client: Client) -> Ollama | None:
    """None unless the endpoint is Ollama, which is known by its greeting on whatever port it has."""
    endpoint = client.endpoint
    root = endpoint.base_url.removesuffix("/v1")
    if endpoint.listing or endpoint.base_url in (root, OPENAI_URL):
        return None

    async def greeting() -> str:
        try:
            options: openai.RequestOptions = {"timeout": CONNECT_SECONDS}
            return (await client.sdk.get(f"{root}/", cast_to=httpx2.Response, options=options)).text
        except openai.APIStatusError:
            return ""

    try:
        if client.call(greeting) != GREETING:
            return None
    except Rejected:
        return None
    details = client.finish(partial(client.post, f"{root}/api/show", {"model": endpoint.model}))
    return Ollama(client, root, details if isinstance(details, dict) else {})


def _must_think(details: dict[str, Any]) -> bool:
    """GPT-OSS takes only a level of thinking. Newer releases of Ollama list the values that a model takes."""
    if values := (details.get("thinking") or {}).get("values"):
        return False not in values
    return (details.get("details") or {}).get("family") == "gptoss"


def _message(part: dict[str, Any]) -> dict[str, Any]:
    """Each part is a message of its own, which keeps a picture in its place."""
    if part["type"] == "text":
        return {"role": "user", "content": part["text"]}
    return {"role": "user", "content": "", "images": [part["image_url"]["url"].partition(",")[2]]}
