"""What was shown, what was asked, and what was made of the answers."""

from analysis.languages import language_sentence
from analysis.studies.stopping import SUBJECT
from analysis.studies.waves.records import ACROSS
from analysis.tables import number
from analysis.writeup.document import Blank, Prose, listed, many
from analysis.writeup.facts import Facts


def purpose(facts: Facts) -> Prose:
    design = facts.design
    names = [f"{name} (the dataset's own references)" if name == "human" else name for name in facts.systems]
    aims = [f"evaluated the referring expressions of {listed(names)}"] if names else []
    aims += facts.wording.further_aims()
    return [
        f"We {listed(aims)} in {facts.wording.setting} on the dataset {design['dataset']}, "
        "run with Refstudy.",
        *[language_sentence(design)] * bool({"language", "catalogue"} & design.keys()),
        *_replicating(facts),
    ]


def _replicating(facts: Facts) -> Prose:
    if not (original := facts.summary.get("replicates")):
        return []
    return [
        f"It replicates the study {original['study']} (design {original['digest'][:12]}) on "
        f"{original['dataset']}, with the same stimuli and rules and a new crowd.",
        *original["differences"],
        Blank("a citation of the original study"),
    ]


def draw(facts: Facts) -> Prose:
    drawn = facts.wording.draw(facts.summary)
    if not (dropped := facts.design.get("dropped")):
        return [drawn, *_extension(facts)]
    barred = f"Before any answer was given, we barred {many(len(dropped), 'target')} from the draw."
    return [drawn, barred, Blank("why they were barred"), *_extension(facts)]


def _extension(facts: Facts) -> Prose:
    if not (added := facts.waves[1:]):
        return []
    return [
        f"After results were seen, we extended the study by {many(len(added), 'further wave')}, with the "
        "same wording and rules.",
        *(wave["description"] for wave in added),
        Blank("why the study was extended"),
    ]


def sizes(facts: Facts) -> Prose:
    """Give the number of targets that count, which falls short of the design until the end."""
    key, parts = facts.wording.targets, []
    for split, results in facts.summary["splits"].items():
        counts = {name: found[key] for name, found in results["systems"].items()}
        least, most = min(counts.values()), max(counts.values())
        parts.append(f"{least:,}{f' to {most:,}' if most > least else ''} in {split}")
    start = "Pooled over the waves, the" if facts.waves else "The"
    return [f"{start} number of fully judged targets for each system is {listed(parts)}."] if parts else []


def sizing(facts: Facts) -> Prose:
    if not (gap := facts.design.get("detect")):
        return []
    start = "The first wave" if facts.waves else "The study"
    return [f"{start} was sized to detect a gap of {gap:g} point{'s' * (gap != 1)} in its main measure."]


def statistics(facts: Facts) -> Prose:
    judge = facts.wording.judge
    prose: Prose = [f"The 95% intervals allow for the draw of both pictures and {judge}s."]
    if len(facts.systems) > 1:
        prose.append(
            "Systems were compared on the same targets by a two-sided paired test, with cluster-robust (CR2) "
            f"variances by picture and by {judge}; a difference's interval and p come from one margin."
        )
    if max(len(each["systems"]) for each in facts.waves or [facts.design]) > 2:
        prose.append("Holm's correction, of both, covers the pairs of systems for each measure and split.")
    return prose + _stopping(facts) + _pooling(facts)


def _pooling(facts: Facts) -> Prose:
    if not facts.waves:
        return []
    looks = ", and only the first had looks" * bool(facts.summary["sequential"])
    prose: Prose = [f"Each wave was tested on its own{looks}.", facts.summary["pooling"]]
    rows = [row for each in facts.summary["splits"].values() for row in each["comparisons"] if row["n"]]
    if across := dict.fromkeys(f"{row['a']} with {row['b']}" for row in rows if row["basis"] == ACROSS):
        prose.append(
            f"Comparisons of {listed(across)} are across waves, on common targets but with different "
            "crowds, and are likewise estimates."
        )
    return prose


def _stopping(facts: Facts) -> Prose:
    if not (sequential := facts.summary.get("sequential")):
        return []
    first = facts.waves[0] if facts.waves else facts.summary
    counts, left_out = first["counts"], first["left_out"]["after_last_look"]
    whose, subject = ("The first wave's", "The first wave") if facts.waves else ("The", SUBJECT)
    prose: Prose = [
        f"{whose} targets were released in {sequential['looks']} parts. After each, the main measure was "
        "held against O'Brien and Fleming's thresholds for an overall two-sided level of 0.05, and against "
        "non-binding thresholds for giving up, all fixed in advance.",
        sequential["description"].replace(SUBJECT, subject, 1),
        f"It collected {counts['judgments']:,} of {sequential['planned_judgments']:,} planned judgments.",
    ]
    if left_out:
        prose.append(f"We left out {many(left_out, 'judgment')} of parts after the last decided look.")
    if sequential["look"]:
        prose.append(
            f"For every measure{' of that wave' * bool(facts.waves)}, we report repeated p-values and the "
            "intervals of differences at that look's threshold, which hold however the study stops. Each "
            "system's own interval is widened too."
        )
    return prose


def alphas(facts: Facts, measure: str) -> str:
    values = {split: results["alpha"][measure] for split, results in facts.summary["splits"].items()}
    said = listed(f"{'undefined' if a is None else number(a)} in {split}" for split, a in values.items())
    return said + ", pooled over the waves" * bool(facts.waves)
