"""How closely the rule-based speakers match people. Needs REFSTUDY_TEST_DATA.

python -m benchmarks.bench_rules [corpora | refcoco SPLIT... | colours]
"""

import io
import json
import pickle
import sys
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from analysis.attributes import Tagger, dice
from analysis.scores.report import Outputs, Target, score_report
from benchmarks import attribute_corpora
from benchmarks.attribute_corpora import Trial
from benchmarks.real_data import REFCOCO, real_data
from evalsite.demo.scenes.layout import HEIGHT, WIDTH, lay_out
from evalsite.demo.scenes.painting import paint
from generators.examples import Example, Thing
from generators.rules import fitted, voa
from generators.rules.colours import colours_in
from generators.rules.incremental import incremental
from generators.rules.names import NAMES
from generators.rules.perception import Colours
from generators.rules.scenes import Observation, Scene
from generators.rules.speakers import RuleSpeaker, describe, make_speaker

FOLDS = 5
CORPUS_RUNS, REFCOCO_RUNS = 100, 10


def _fit(corpus: list[Observation], names: Sequence[str]) -> dict[str, Callable[[Scene, Random], Any]]:
    alpha, rates = voa.fit_alpha(corpus, names), fitted.fit_mentions(corpus)
    # These objects are painted at will, so no colour is typical of a type: beta stays unknown.
    setting = voa.mitchell(alpha)
    return {
        "voa": lambda scene, random: voa.visible_objects(scene, voa.KAZEMZADEH, random),
        "voa-mitchell": lambda scene, random: voa.visible_objects(scene, setting, random),
        "voa-fitted": lambda scene, random: fitted.fitted(scene, rates, random),
        "incremental": lambda scene, _: incremental(scene, alpha),
    }


def corpus_dice(trials: Sequence[Trial], names: Sequence[str], runs: int = CORPUS_RUNS) -> dice.DiceResult:
    """Each picture is described by speakers fitted on the other folds' pictures."""
    kept = ("type", *names)
    folds = {picture: at % FOLDS for at, picture in enumerate(sorted({trial.picture for trial in trials}))}
    scenes = [Scene({name: t.target[name] for name in kept}, t.distractors) for t in trials]
    seen = [(folds[t.picture], Observation(s, [t.attributes])) for s, t in zip(scenes, trials, strict=True)]
    speakers = [_fit([each for at, each in seen if at != fold], names) for fold in range(FOLDS)]
    random, said = Random(1), defaultdict(list)
    for fold, (scene, _) in seen:
        for name, select in speakers[fold].items():
            said[name].append([frozenset(select(scene, random).items()) for _ in range(runs)])
    targets = [dice.DiceTarget(t.picture, t.target["type"], [t.properties]) for t in trials]
    return dice.compare(targets, said, kept)


def _examples(refs: Any, instances: Any) -> tuple[dict[str, list[Example]], dict[str, Any]]:
    names = {category["id"]: category["name"] for category in instances["categories"]}
    frames = {image["id"]: image for image in instances["images"]}
    scenes: dict[int, dict[int, Thing]] = defaultdict(dict)
    masks: dict[str, dict[Thing, Any]] = defaultdict(dict)
    for each in instances["annotations"]:
        if not each.get("iscrowd"):
            thing = scenes[each["image_id"]][each["id"]] = Thing(
                names[each["category_id"]], tuple(each["bbox"])
            )
            masks[frames[each["image_id"]]["file_name"]][thing] = each.get("segmentation")
    splits = defaultdict(list)
    for ref in refs:
        frame, scene = frames[ref["image_id"]], scenes[ref["image_id"]]
        others = [thing for key, thing in scene.items() if key != ref["ann_id"]]
        texts = [sentence["sent"] for sentence in ref["sentences"]]
        size = frame["width"], frame["height"]
        example = Example(str(ref["ref_id"]), frame["file_name"], *size, scene[ref["ann_id"]], others, texts)
        splits[ref["split"]].append(example)
    return splits, masks


def refcoco() -> dict[str, list[Example]]:
    with zipfile.ZipFile(real_data(REFCOCO)) as archive:
        refs = pickle.loads(archive.read("refcoco/refs(unc).p"))
        return _examples(refs, json.loads(archive.read("refcoco/instances.json")))[0]


def photographs() -> tuple[dict[str, list[Example]], Colours]:
    folder = real_data("refcoco-real")
    refs = pickle.loads((folder / "refcoco" / "refs(unc).p").read_bytes())
    splits, masks = _examples(refs, json.loads((folder / "refcoco" / "instances.json").read_bytes()))
    files, colours = {path.name: path for path in (folder / "images").rglob("*.jpg")}, {}
    for example in {e.picture: e for examples in splits.values() for e in examples}.values():
        with files[example.picture].open("rb") as file:
            colours[example.picture] = colours_in(file, example.width, example.height, masks[example.picture])
    return splits, colours


def held_out(
    speakers: dict[str, RuleSpeaker], examples: Sequence[Example], runs: int = REFCOCO_RUNS
) -> tuple[dice.DiceResult, dict[str, Any]]:
    """Dice over the runs' text, tagged as people's is; and the scores of the first run."""
    tagger = Tagger()

    def read(texts: Sequence[str], example: Example) -> list[dice.Properties]:
        return [dice.properties(tagger.tag(text, example.target.category)) for text in texts]

    said = {name: [describe(each, e, n=runs) for e in examples] for name, each in speakers.items()}
    kinds = [tagger.tag(f"the {e.target.category}", e.target.category).type or "" for e in examples]
    result = dice.compare(
        [dice.DiceTarget(e.picture, k, read(e.references, e)) for e, k in zip(examples, kinds, strict=True)],
        {name: list(map(read, said[name], examples)) for name in said if name != "type-only"},
    )
    first = {
        name: Outputs({e.id: texts[:1] for e, texts in zip(examples, sets, strict=True)}, "")
        for name, sets in said.items()
    }
    targets = [Target(e.id, e.picture, e.references) for e in examples]
    return result, score_report(targets, first, "refcoco", "held out").summary


def _show(title: str, result: dice.DiceResult) -> None:
    cells = result.scores.assign(
        cell=[
            f"{100 * r['estimate']:.1f} ({100 * r['low']:.1f} to {100 * r['high']:.1f})"
            for r in result.scores.to_dict("records")
        ]
    )
    table = cells.pivot_table(index="system", columns="measure", values="cell", aggfunc="first", sort=False)
    tests = result.comparisons.query("a == 'voa-fitted' or b == 'voa-fitted'")
    print(
        f"\n{title}, n = {cells['n'].iloc[0]}\n{table.to_markdown()}\n{tests.round(4).to_string(index=False)}"
    )


def corpora() -> None:
    _show("GRE3D3", corpus_dice(attribute_corpora.gre3d3(), ["colour", "size", "location"]))
    tuna = attribute_corpora.tuna()
    for condition in sorted({trial.condition for trial in tuna}):
        trials = [trial for trial in tuna if trial.condition == condition]
        _show(f"TUNA {condition}", corpus_dice(trials, ["colour", "size", "orientation", "location"]))


def refcoco_splits(*names: str) -> None:
    splits, speakers = refcoco(), {}
    for name in NAMES:
        start = time.process_time()
        speakers[name] = make_speaker(name, splits["train"])
        print(f"{name}: fitted in {time.process_time() - start:.1f} s of CPU, {speakers[name].settings}")
    for split in names or ("testA", "testB"):
        result, scores = held_out(speakers, splits[split])
        _show(f"RefCOCO {split}", result)
        print(*(f"{name}: {found}" for name, found in scores["systems"].items()), sep="\n")
        print(
            *(c for c in scores["comparisons"] if c["metric"] == "cider" and "voa-fitted" in c.values()),
            sep="\n",
        )


def _drawn_colours() -> None:
    right = []
    for number in range(100):
        scene, file = lay_out(Random(number)), io.BytesIO()
        paint(scene).save(file, "JPEG", quality=92)
        things = {Thing(each.solid.shape, each.box): each for each in scene}
        named = colours_in(file, WIDTH, HEIGHT, {key: [each.polygon] for key, each in things.items()})
        right += [named[key] == each.colour for key, each in things.items()]
    print(f"drawn scenes: {np.mean(right):.1%} of {len(right)}")


def colours() -> None:
    """Right if the name is among the colour words of an expression that has any."""
    _drawn_colours()
    splits, named = photographs()
    tagger, rows = Tagger(), defaultdict(list)
    for examples in splits.values():
        for e in examples:
            for text in e.references:
                if words := tagger.tag(text, e.target.category).colour:
                    said = {word.replace("grey", "gray") for word in words}
                    for group in ("all", "people" if e.target.category == "person" else "things"):
                        rows[group].append((named[e.picture].get(e.target), said))
    for group, pairs in rows.items():
        words = tuple({word for _, said in pairs for word in said})
        commonest = max(np.mean([word in said for _, said in pairs]) for word in words)
        right = np.mean([name in said for name, said in pairs])
        print(f"{group}: {right:.1%} of {len(pairs)}; always the commonest word: {commonest:.1%}")


if __name__ == "__main__":
    parts: dict[str, Callable[..., None]] = {
        "corpora": corpora,
        "refcoco": refcoco_splits,
        "colours": colours,
    }
    for part in sys.argv[1:2] or parts:
        parts[part](*sys.argv[2:])
