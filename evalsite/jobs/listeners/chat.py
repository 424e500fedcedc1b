"""A model on any server that speaks OpenAI's chat protocol, as the listener `openai:MODEL`."""

from collections.abc import Sequence

from django.core.files.storage import default_storage

from evalsite.errors import InputError
from evalsite.jobs.listeners.base import Identity, Listener
from evalsite.storage.caches import replies_folder
from generators.observer import Observer
from generators.queries import Choice, Query
from generators.vlm import listening
from generators.vlm.chat import Chat, Question


class ChatListener(Listener):
    description = "a chat model that is shown numbered boxes"
    needs_pictures = takes_endpoint = True

    def __init__(self, name: str, endpoint: str | None = None) -> None:
        if not (model := name.partition(":")[2]).strip():
            raise InputError(f"Name the server's model after the colon, as in {name}my-model.")
        self.chat = Chat(endpoint, model, replies_folder())
        super().__init__(name, self.chat.endpoint)

    def identity(self) -> Identity:
        asked = {"prompt": listening.PROMPT, "how": repr([listening.VERSION, listening.PARAMETERS])}
        return Identity(self.name, {"endpoint": self.chat.endpoint, **asked})

    def forecast(self, queries: Sequence[Query]) -> str:
        return self.chat.forecast(_questions(queries))

    def listen(self, queries: Sequence[Query], device: str, observer: Observer) -> list[Choice]:
        replies = self.chat.ask(_questions(queries), observer)
        observer.log(self.chat.usage())
        return list(map(listening.choice_in, replies, queries))


def _questions(queries: Sequence[Query]) -> list[Question]:
    return [listening.question_for(each, default_storage.open) for each in queries]
