"""A model on any server that speaks OpenAI's chat protocol, as the speaker `openai:MODEL`."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

from evalsite.config.environment import chat_endpoints
from evalsite.jobs.speakers.base import Parameter, Request
from evalsite.jobs.speakers.vision import VisionSpeaker, whole_number
from evalsite.storage.caches import replies_folder
from generators.decoders import parse_decoder
from generators.examples import Example, Spoken
from generators.observer import Observer
from generators.seeds import seed_from
from generators.vlm.chat import CONCURRENCY, Chat, Question
from generators.vlm.marking import picture_key


class ChatSpeaker(VisionSpeaker):
    title = "a chat server"
    decoder_names = ("greedy", "sample", "nucleus")
    parameters = {
        "endpoint": Parameter(
            "Endpoint",
            "The chat server's address. A page offers those in the site's REFSTUDY_CHAT_ENDPOINTS.",
            chat_endpoints,
            required=True,
        ),
        **VisionSpeaker.parameters,
        "concurrency": Parameter("Requests at once", f"By default, {CONCURRENCY}."),
    }

    def origin(self, request: Request) -> dict[str, Any]:
        return {"endpoint": self._chat(request).endpoint} | super().origin(request)

    def forecast(self, examples: Sequence[Example], request: Request) -> str:
        return self._chat(request).forecast(self._questions(examples, request))

    def speak(self, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
        chat = self._chat(request)
        replies = chat.ask(self._questions(examples, request), observer)
        stream = iter(replies)
        systems = [{each.id: list(islice(stream, request.n)) for each in examples} for _ in request.decoders]
        revision = ", ".join(sorted({each.model for each in replies} - {""}))
        return self.spoken(systems, revision, observer, [chat.usage()])

    def _chat(self, request: Request) -> Chat:
        at_once = whole_number(request, "concurrency", default=CONCURRENCY, most=128)
        return Chat(request.options["endpoint"], self.model_name, replies_folder(), at_once)

    def _questions(self, examples: Sequence[Example], request: Request) -> list[Question]:
        """Make a request for each expression, since many servers ignore the protocol's own `n`."""
        prompt, mark, limit = self.prompt(request), self.mark(request), self.max_tokens(request)
        return [
            Question(
                prompt,
                picture_key(example, mark),
                partial(self.picture, example, request),
                {"max_tokens": limit, **_sampling(spec, seed_from(request.seed, example.id, sample))},
                sample,
            )
            for spec in request.decoders
            for example in examples
            for sample in range(request.n)
        ]


def _sampling(spec: str, seed: int) -> dict[str, float]:
    """Give a decoder in the protocol's terms. Greedy has no seed, so that all seeds share its replies."""
    decoder = parse_decoder(spec)
    if decoder.name == "greedy":
        return {"temperature": 0}
    nucleus = {"top_p": float(decoder.q)} if decoder.name == "nucleus" else {}
    return {"temperature": float(decoder.temperature), "seed": seed % 2**31, **nucleus}
