"""Who took part, how they were screened, and what they were paid."""

from analysis.writeup.document import Blank, Prose, listed, many
from analysis.writeup.facts import Facts, Recruitment
from analysis.writeup.questionnaire import is_asked


def numbers(facts: Facts) -> Prose:
    joined = f"In all, {many(facts.joined, facts.person)} joined"
    if not facts.design["systems"]:
        return [f"{joined}."]
    return [f"{joined}, and the results for systems rest on the judgments of {facts.counted:,}."]


def recruiting(facts: Facts) -> Prose:
    if not facts.postings:
        simulated = facts.summary.get("simulated")
        return ["Nobody was recruited." if simulated else Blank(f"how the {facts.person}s were recruited")]
    return [_posted(posting) for posting in facts.postings]


def _posted(posting: Recruitment) -> str:
    offer = posting.offer
    conditions = {
        f"be in {' or '.join(offer['countries'])}": offer["countries"],
        f"have an approval rate of at least {offer['min_approval_rate']}%": offer["min_approval_rate"],
        f"have at least {many(offer['min_approved'] or 0, 'approved task')}": offer["min_approved"],
        f"not have taken part in {' or '.join(offer['keep_out'])}": offer["keep_out"],
    }
    # A link cannot hold anybody to a condition.
    held = [words for words, applies in conditions.items() if applies and posting.pays]
    start = "In a rehearsal, the task" if posting.rehearsal else "The task"
    return (
        f"{start} was offered through {posting.service}{'; workers had to ' + listed(held) if held else ''}."
    )


def pay(facts: Facts) -> Prose:
    if not facts.postings:
        simulated = facts.summary.get("simulated")
        return ["Nobody was paid." if simulated else Blank("whether and how much they were paid")]
    prose = [part for posting in facts.postings for part in _paid(posting, len(facts.postings) > 1)]
    if is_asked(facts) and any(posting.wage for posting in facts.postings):
        prose.append("The working times leave out the optional questionnaire.")
    return prose


def _paid(posting: Recruitment, is_one_of_several: bool) -> Prose:
    currency = posting.offer["currency"]
    where = f" through {posting.service}" if is_one_of_several else ""
    waiting = f", with {posting.undecided:,} awaiting a decision" if posting.undecided else ""
    prose: Prose = [
        f"The reward{where} was {posting.offer['reward']:.2f} {currency}; we approved "
        f"{many(posting.approved, 'submission')} and rejected {posting.rejected:,}{waiting}."
    ]
    if posting.wage:
        prose.append(
            f"By the measured working times, and with any bonuses, that makes a median of "
            f"{posting.wage['median']} {currency} an hour (lowest: {posting.wage['lowest']})."
        )
    if posting.rehearsal:
        prose.append("No real money moved.")
    elif not posting.pays:
        prose.append(Blank("how the amounts owed were paid"))
    return prose


def practice(facts: Facts) -> Prose:
    rounds = facts.design.get("practice", 0)
    return [f"Each {facts.person} began with {many(rounds, 'practice round')}."] if rounds else []


def screening(facts: Facts) -> Prose:
    checks, person = facts.design.get("checks", 0), facts.person
    within = facts.wording.batch
    hidden = (
        f"{within} included {many(checks, 'hidden check')}." if checks else "There were no hidden checks."
    )
    prose: Prose = [hidden]
    if facts.rules:
        prose.append(f"Rules fixed in advance excluded a {person} for {', or '.join(facts.rules)}.")
    prose += _withdrawals(facts)
    if not facts.excluded:
        return [*prose, "Nobody is excluded."]
    counts = facts.summary.get("screening")
    excluded = f"We excluded {many(facts.excluded, person)}"
    if counts:
        excluded += f" ({counts['excluded_by_rule']:,} by rule and {counts['excluded_by_hand']:,} otherwise)"
    both = f", including {facts.withdrew_excluded:,} of those who withdrew" if facts.withdrew_excluded else ""
    prose.append(f"{excluded}{both}, and left out their work.")
    if not counts or counts["excluded_by_hand"]:
        prose.append(Blank("the grounds for any exclusion that no rule made"))
    return prose


def _withdrawals(facts: Facts) -> Prose:
    """Say who withdrew or gave no answer. Nobody is in two of these sentences."""
    sentences = {
        "No answers are held of {} who withdrew and had them erased.": facts.erased,
        "We kept the answers of {} who withdrew without asking for erasure.": facts.withdrew,
        "Of those who joined, {} gave no answer.": facts.silent,
    }
    return [words.format(many(count, facts.person)) for words, count in sentences.items() if count]
