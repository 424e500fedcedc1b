"""The tagger against published annotations, and the time that the whole analysis takes as the data grow."""

import json
import time
from collections.abc import Sequence

from analysis.attributes import Tagger
from analysis.attributes.record import Said, Target
from analysis.attributes.report import analyse
from analysis.tables import percent
from benchmarks import attribute_corpora
from benchmarks.attribute_corpora import Trial
from benchmarks.real_data import real_data


def accuracy(trials: Sequence[Trial], attribute: str) -> tuple[int, int, int]:
    """How many trials both the annotators and the tagger marked, the tagger marked, and they marked."""
    tagger = Tagger()
    found = {t.id for t in trials if attribute in tagger.tag(t.text, t.target["type"]).attributes}
    marked = {t.id for t in trials if attribute in t.attributes}
    return len(found & marked), len(found), len(marked)


def referit() -> tuple[list[Target], Said]:
    """The test set, whose boxes are inclusive corners and whose regions have no categories."""
    folder = real_data("text/referit")
    said, boxes, sizes = (
        json.loads((folder / f"referit_{name}.json").read_text(encoding="utf-8"))
        for name in ("query_test", "bbox", "imsize")
    )
    targets = []
    for region in said:
        picture, (left, top, right, bottom) = region.partition("_")[0], boxes[region]
        box = (left, top, right - left + 1, bottom - top + 1)
        targets.append(Target(region, picture, box, tuple(sizes[f"{picture}.jpg"])))
    return targets, said


def main() -> None:
    for name, trials in (("GRE3D3", attribute_corpora.gre3d3()), ("TUNA", attribute_corpora.tuna())):
        print(f"{name}, {len(trials)} descriptions")
        for attribute in ("type", "colour", "size", "location", "landmark"):
            both, found, marked = accuracy(trials, attribute)
            if marked:
                rates = f"precision {percent(both / found)}, recall {percent(both / marked)}"
                print(f"  {attribute:<9} annotated {marked:>3}, tagged {found:>3}, {rates}")
    targets, said = referit()
    print("ReferIt: the analysis without drawing, against reading the same texts with str.split")
    for part in (8, 4, 2, 1):
        some = targets[: len(targets) // part]
        texts = [text for target in some for text in said[target.id]]
        start = time.process_time()
        analyse("referit", some, said)
        middle = time.process_time()
        for text in texts * 10:
            text.lower().split()
        took, peer = middle - start, (time.process_time() - middle) / 10
        each = f"{1e6 * took / len(texts):.0f} µs each"
        print(f"  {len(texts):>6,} expressions: {took:.2f} s, {each}, {took / peer:.0f} x the peer")


if __name__ == "__main__":
    main()
