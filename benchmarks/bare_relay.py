"""The least that Channels needs to pass a message from one socket to another: the game's peer."""

from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings

settings.configure(CHANNEL_LAYERS={"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}})

channels: dict[str, str] = {}


class Relay(AsyncWebsocketConsumer):
    """The socket at /FROM/TO sends to the one at /TO/FROM."""

    async def connect(self) -> None:
        _, name, self.partner = self.scope["path"].split("/")
        channels[name] = self.channel_name
        await self.accept()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self.channel_layer.send(channels[self.partner], {"type": "relay", "text": text_data})

    async def relay(self, message: dict[str, Any]) -> None:
        await self.send(message["text"])


application = Relay.as_asgi()
