"""A model that runs here through Transformers, as the speaker `hf:OWNER/MODEL` or `hf:FOLDER`."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings

from analysis.messages import Option
from evalsite.config.extras import INSTALL_TRANSFORMERS, has_transformers
from evalsite.errors import InputError
from evalsite.jobs.speakers.base import Parameter, Request
from evalsite.jobs.speakers.vision import VisionSpeaker, whole_number
from evalsite.storage.caches import replies_folder
from generators.decoders import parse_decoder
from generators.examples import Example, Spoken
from generators.observer import Observer
from generators.seeds import seed_from
from generators.vlm.marking import picture_key

TILES = ("off", "on")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class LocalSpeaker(VisionSpeaker):
    title = "a local model"
    needs_torch = True
    decoder_names = ("greedy", "beam", "sample", "top-k", "nucleus")
    parameters = {
        **VisionSpeaker.parameters,
        "revision": Parameter("Revision", "A commit, branch or tag on Hugging Face. By default, main."),
        "tiles": Parameter(
            "Tiles",
            "on lets SmolVLM and its kin enlarge a picture and read it in pieces, which is far slower. "
            "By default, off.",
            lambda: TILES,
        ),
        "batch_size": Parameter("Targets at once", "By default, chosen for the device and the decoder."),
    }

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if self.model_name.startswith(("./", "../", "~/", "/")):
            # A worker has another working directory.
            self.name = f"{self.prefix}{os.path.abspath(Path(self.model_name).expanduser())}"  # noqa: PTH100

    def origin(self, request: Request) -> dict[str, Any]:
        # With Redis, the worker may be another machine, which has the extra.
        if not settings.REDIS_URL and not has_transformers():
            raise InputError(INSTALL_TRANSFORMERS)
        is_folder = self.model_name.startswith("/")
        if not is_folder and not _HUB_NAME.fullmatch(self.model_name):
            raise InputError("Name the model as hf:OWNER/MODEL, or its folder as hf:./FOLDER.", field="model")
        if is_folder and request.options["revision"]:
            raise InputError(Option("revision"), " is for a model on Hugging Face, not a folder.")
        if (tiles := request.options["tiles"] or "off") not in TILES:
            raise InputError(Option("tiles"), f" must be {' or '.join(TILES)}.")
        _batch_size(request)
        return super().origin(request) | {"tiles": tiles}

    def speak(self, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
        if not has_transformers():
            raise InputError(INSTALL_TRANSFORMERS)
        from generators.vlm.batches import Asked, Batches, Shown

        model = Batches(
            self.model_name,
            request.options["revision"],
            tiles=request.options["tiles"] == "on",
            device=request.device,
            folder=replies_folder(),
            observer=observer,
        )
        mark, seed = self.mark(request), request.seed
        targets = [
            Shown(picture_key(each, mark), partial(self.picture, each, request), seed_from(seed, each.id))
            for each in examples
        ]
        systems = []
        for spec in request.decoders:
            asked = Asked(self.prompt(request), parse_decoder(spec), request.n, self.max_tokens(request))
            replies = model.ask(targets, asked, _batch_size(request))
            systems.append(dict(zip((each.id for each in examples), replies, strict=True)))
        return self.spoken(systems, model.files.revision, observer)


def _batch_size(request: Request) -> int | None:
    given = request.options["batch_size"]
    return whole_number(request, "batch_size", default=1, most=1024) if given else None
