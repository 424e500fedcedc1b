"""The five rule-based speakers, from examples to expressions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from analysis.attributes import Tagger, Tags
from analysis.attributes.language import foreign_in
from analysis.messages import Remedy
from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.observer import Observer
from generators.rules import improved, voa
from generators.rules.fitted import PRIOR_WEIGHT
from generators.rules.incremental import incremental
from generators.rules.names import FITTED, NAMES
from generators.rules.perception import ATTRIBUTES, Colours, perceive, recount
from generators.rules.realiser import realise
from generators.rules.scenes import Observation, Scene
from generators.seeds import seed_from

Choose = Callable[[Example, Mapping[Thing, str], Random], dict[str, str]]


class RuleSpeaker(NamedTuple):
    settings: dict[str, Any]
    """Plain data for the record."""
    choose: Choose


def make_speaker(
    name: str,
    corpus: Sequence[Example] = (),
    colours: Colours | None = None,
    observer: Observer | None = None,
) -> RuleSpeaker:
    """`voa` and `type-only` ignore the corpus; the others are fitted on its references."""
    if name not in NAMES:
        raise GeneratorError(f"There is no rule-based speaker {name!r}. Choose from: {', '.join(NAMES)}.")
    if name == "type-only":
        return _over_scenes({}, lambda scene, _: scene.properties(()))
    if name not in FITTED:
        return _visible_objects(voa.KAZEMZADEH)
    _require_english(name, corpus)
    tags = _tag(corpus, observer or Observer())
    if not any(tags):
        raise GeneratorError(f"{name} is fitted on references, and there are none.")
    if name == "voa-fitted":
        habits = improved.fit_habits(corpus, tags, colours or {})
        settings = {"prior_weight": PRIOR_WEIGHT, "references": sum(map(len, tags))}
        return RuleSpeaker(settings, partial(improved.choose, habits))
    seen = [
        Observation(perceive(example, (colours or {}).get(example.picture, {})), [t.attributes for t in said])
        for example, said in zip(corpus, tags, strict=True)
    ]
    alpha = voa.fit_alpha(seen, ATTRIBUTES)
    if name == "incremental":
        return _over_scenes({"preference": list(alpha)}, lambda scene, _: incremental(scene, alpha))
    return _visible_objects(voa.mitchell(alpha, voa.fit_beta(seen)))


def describe(
    speaker: RuleSpeaker, example: Example, colours: Colours | None = None, *, n: int = 1, seed: int = 1
) -> list[str]:
    """Independent runs, which depend on the seed and the target alone."""
    random, known = Random(seed_from(seed, example.id)), (colours or {}).get(example.picture, {})
    return [realise(speaker.choose(example, known, random)) for _ in range(n)]


def _require_english(name: str, corpus: Sequence[Example]) -> None:
    references = (text for example in corpus for text in example.references)
    foreign = foreign_in(references, Tagger(), {example.target.category for example in corpus})
    if foreign.is_sizeable:
        raise GeneratorError(
            f"{name} is fitted on English references, and some of these are not English ({foreign}). "
            "Fit it on an English dataset",
            Remedy(" with --trained-on"),
            ", or use voa or type-only, which are not fitted.",
        )


def _tag(corpus: Sequence[Example], observer: Observer) -> list[list[Tags]]:
    tagger, tags = Tagger(), []
    for done, example in enumerate(corpus, start=1):
        tags.append([tagger.tag(text, example.target.category) for text in example.references])
        if done % 100 == 0:
            observer.progress("Reading references", done, len(corpus))
    return tags


def _over_scenes(settings: dict[str, Any], select: Callable[[Scene, Random], dict[str, str]]) -> RuleSpeaker:
    def choose(example: Example, colours: Mapping[Thing, str], random: Random) -> dict[str, str]:
        scene = perceive(example, colours)
        return recount(example, scene, select(scene, random))

    return RuleSpeaker(settings, choose)


def _visible_objects(setting: voa.Setting) -> RuleSpeaker:
    alpha = {name: round(value, 4) for name, value in setting.alpha.items()}
    settings = {"alpha": alpha, "lambda": setting.length_weight}
    return _over_scenes(settings, lambda scene, random: voa.visible_objects(scene, setting, random))
