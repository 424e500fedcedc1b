"""A plan in plain sentences."""

import math

from analysis.power.assumptions import LEVEL, Assumptions
from analysis.power.effort import effort
from analysis.power.plan import MOST_TARGETS, Size
from analysis.power.spread import differences, success_rates


def chance(share: float) -> str:
    return "over 99%" if share > 0.995 else "under 1%" if share < 0.005 else f"{share:.0%}"


def stated(share: float) -> str:
    return f"{100 * share:g}%"


def points(assumed: Assumptions, gap: float | None) -> str:
    if gap is None:
        return "no gap is large enough"
    # Upwards, so that the gap which is printed does have the power.
    if not assumed.planned.is_share:
        return f"{math.ceil(round(100 * gap, 2)) / 100:g} scale points"
    return f"{math.ceil(round(1000 * gap, 2)) / 10:g} points"


def the_gap(assumed: Assumptions) -> str:
    if not assumed.planned.is_share:
        return f"a gap of {assumed.gap:g} on a rating's scale"
    what = assumed.planned.words
    if assumed.planned.is_binary:
        what = "hits per judgment" if assumed.per_judgment else f"{what} (after the quorum)"
    return f"a gap of {100 * assumed.gap:g} {'point' if assumed.gap == 0.01 else 'points'} in {what}"


def count(targets: int | None) -> str:
    return f"over {MOST_TARGETS:,}" if targets is None else f"{targets:,}"


def targets_of(assumed: Assumptions, targets: int | None) -> str:
    return f"{count(targets)} target{'s' * (targets != 1)}{' in each split' * (assumed.splits > 1)}"


def what_is_needed(assumed: Assumptions, targets: int | None) -> str:
    most = f"up to {targets_of(assumed, targets)}, in {assumed.looks} looks"
    return (
        f"To detect {the_gap(assumed)} with {stated(assumed.power)} power, "
        f"you need {most if targets and assumed.looks > 1 else targets_of(assumed, targets)}."
    )


def when_it_stops(assumed: Assumptions, with_gap: float, without: float) -> str:
    said = (
        f"With {assumed.looks} looks, it uses {with_gap:.0%} of its targets on average if there is "
        f"{the_gap(assumed)}, and {without:.0%} if there is none. Those at work when it stops are paid too."
    )
    if assumed.pairs * assumed.splits > 1:
        said += " It stops only once every pair is decided in every split, so the looks save little."
    return said


def what_it_detects(assumed: Assumptions, size: Size) -> str:
    wanted = stated(assumed.power)
    smallest = (
        f"No possible gap reaches {wanted}."
        if size.smallest_gap is None
        else f"The smallest gap with {wanted} power is {points(assumed, size.smallest_gap)}."
    )
    targets = targets_of(assumed, size.targets)
    return f"With {targets}, the power for that gap is {chance(size.power)}. {smallest}"


def method_in_words(assumed: Assumptions) -> list[str]:
    quorum = f"at least {assumed.quorum} of {assumed.judgments} workers"
    measured = assumed.planned.counted.format(quorum=quorum, judgments=assumed.judgments)
    pictures = "Each target has a picture of its own."
    if assumed.targets_per_picture > 1:
        pictures = (
            f"A picture has {assumed.targets_per_picture:g} targets, and one system's texts for them "
            f"correlate by {assumed.likeness:g}."
        )
    tastes = "and no worker has a taste for a system"
    if assumed.planned.choices:
        tastes = "which is their taste for a system"
    lines = [
        f"{measured} The test is the report's: paired, two-sided at {LEVEL:.0%}, in each split apart, and "
        "allowing for the draw of pictures and of workers.",
        f"{pictures} One worker's judgments correlate by {assumed.consistency:g}, {tastes}.",
    ]
    if assumed.compared_share < 1:
        lines.append(f"Only the {stated(assumed.compared_share)} of targets that are rated count.")
    if assumed.systems > 2:
        lines.append(
            f"Holm's correction covers the {assumed.pairs} pairs of {assumed.systems} systems. One leads by "
            "the gap and the rest are level. If they lie far apart, the power is higher."
        )
    return lines


def spread_in_words(assumed: Assumptions) -> list[str]:
    planned = assumed.planned
    alike = f"Two systems' texts for a target correlate by {assumed.correlation:g}"
    if "agreement" not in planned.unused:
        alike += f", and two workers' judgments of a text by {assumed.agreement:g}"
    if planned.choices:
        alike = f"Two workers' choices between the same texts correlate by {assumed.agreement:g}"
    lines, fate = [f"{alike}."], "judged once" if assumed.sides == 1 else "which nobody judges"
    if assumed.shared:
        lines.append(f"The systems write the same text for {stated(assumed.shared)} of targets, {fate}.")
    told = {"sd": assumed.sd, "points": 100 * assumed.sd}
    rates = success_rates(assumed) if planned.hits else {}
    expected = planned.expected.format(
        **told, **{way: f"{a:.1%} and {b:.1%}" for way, (a, b) in rates.items()}
    )
    if planned.is_binary:
        share = differences(assumed).discordant
        lines.append(f"So just one of the two succeeds on {share:.0%} of targets. A pilot can measure that.")
    return [expected, *lines]


def pay_in_words(assumed: Assumptions, targets: int) -> list[str]:
    made = effort(assumed, targets)
    batch = min(assumed.batch, assumed.pictures(targets))
    return [
        f"An assignment (judgments: {batch}, practice: {assumed.practice}, checks: {assumed.checks}) takes "
        f"about {made.minutes} minutes, at {assumed.seconds:.4g} seconds each and a minute to read.",
        f"It pays {made.reward:,.2f}, which is {60 * made.reward / made.minutes:,.2f} an hour, plus a fee of "
        f"{stated(assumed.fee)}. Bonuses and replacing excluded workers cost more.",
    ]
