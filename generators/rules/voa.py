"""The Visible Objects Algorithm.

Mitchell, van Deemter and Reiter (2013), "Generating Expressions that Refer to Visible Objects"; and
Kazemzadeh, "Modeling Human Referring Expression Generation".
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from generators.rules.scenes import Observation, Scene

LEAST_FOR_TYPICALITY = 10


@dataclass(frozen=True)
class Setting:
    alpha: Mapping[str, float]
    """Attributes are considered in this order, and one that is not here is never said."""
    length_weight: float
    """The papers' lambda."""
    exempt: frozenset[str] = frozenset()
    per_distractor: bool = False
    beta: Mapping[tuple[str, str], Mapping[str, float]] = field(default_factory=dict)
    """By type and attribute, how typical each value is."""

    def gamma(self, name: str, said: Sequence[str]) -> float:
        return 1 / (self.length_weight * len(said)) if said and name not in self.exempt else 1

    def typicality(self, scene: Scene, name: str) -> float:
        shares = self.beta.get((scene.target["type"], name))
        return 1 if shares is None else shares.get(scene.target[name], 0)


KAZEMZADEH = Setting({"colour": 0.481, "location": 0.411, "size": 0.108}, length_weight=3)


def mitchell(
    alpha: Mapping[str, float], beta: Mapping[tuple[str, str], Mapping[str, float]] | None = None
) -> Setting:
    return Setting(alpha, length_weight=5, exempt=frozenset({"size"}), per_distractor=True, beta=beta or {})


def visible_objects(scene: Scene, setting: Setting, random: Random) -> dict[str, str]:
    known = [name for name in setting.alpha if name in scene.target]
    said: list[str] = []
    for name in known:
        alpha = setting.alpha[name]
        surprise = (1 - setting.typicality(scene, name)) * (1 - alpha)
        if random.random() < alpha * setting.gamma(name, said) + surprise:
            said.append(name)
    rivals = scene.rivals()
    if setting.per_distractor:
        telling = [name for rival in rivals for name in known if scene.differs(rival, name)]
    else:
        telling = [name for name in known if rivals and scene.is_unique(name)]
    for name in telling:
        if name not in said and random.random() < setting.gamma(name, said):
            said.append(name)
    return scene.properties(said)


def fit_alpha(corpus: Sequence[Observation], attributes: Sequence[str]) -> dict[str, float]:
    """The share of expressions that mention each attribute, the commonest first."""
    mentions = [said for observation in corpus for said in observation.mentions]
    shares = {name: sum(name in said for said in mentions) / len(mentions) for name in attributes}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def fit_beta(corpus: Sequence[Observation], name: str = "colour") -> dict[tuple[str, str], dict[str, float]]:
    """A value's share among the targets of a type, for the types that were seen often enough."""
    seen: dict[str, Counter[str]] = {}
    for scene, _ in corpus:
        if name in scene.target:
            seen.setdefault(scene.target["type"], Counter())[scene.target[name]] += 1
    return {
        (kind, name): {value: count / values.total() for value, count in values.items()}
        for kind, values in seen.items()
        if values.total() >= LEAST_FOR_TYPICALITY
    }
