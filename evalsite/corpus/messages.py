"""What an import tells the researcher."""

from tabulate import tabulate

from analysis.messages import Message, Remedy, message_of
from evalsite.corpus.datasets import DatasetImport
from evalsite.corpus.options import OR_REPLACE, SCHEME
from evalsite.corpus.outputs import OutputsImport, SystemImport
from evalsite.corpus.pictures import NOT_FOUND
from evalsite.corpus.target_match import Matched
from evalsite.plurals import counted
from generators.decoders import parse_decoder
from generators.errors import GeneratorError

NAMED = 10
NEW_LINE = Message("\n")
ATTACH = Remedy(
    "run this again with --images DIR. `fetch_pictures` downloads COCO's.",
    "import it again under the same name, with its pictures. COCO's can be downloaded from its page.",
)


def dataset_summary(result: DatasetImport) -> str:
    dataset, verb = result.dataset, "Replaced" if result.replaced else "Imported"
    if result.created:
        head = (
            f"{verb} {dataset}: {counted(result.pictures, 'picture')}, {counted(result.objects, 'object')}."
        )
    else:
        changes = [f"attached {counted(result.pictures_added, 'picture')}"] * bool(result.pictures_added)
        changes += ["updated its further columns"] * result.columns_changed
        head = f"{dataset} was already imported; {' and '.join(changes) or 'nothing changed'}."
    head += f"\n{result.columns}" if result.columns else ""
    if not result.splits:
        how = Remedy(": `refstudy game create FILE`")
        return Message(f"{head}\nIt has no expressions yet. A game can collect them", how, ".")
    lines = [head]
    if result.scheme_file:
        lines.append(f"Splits are from {result.scheme_file}.")
    if result.scheme_file and result.other_schemes:
        others = " or ".join(result.other_schemes)
        lines[-1] = Message(lines[-1], " For others, import under another name with ", SCHEME, f" {others}.")
    headers = ["split", "pictures", "targets", "references"]
    return NEW_LINE.join([*lines, tabulate(result.splits, headers, intfmt=",", disable_numparse=[0])])


def dataset_warnings(result: DatasetImport, everything: bool = False) -> list[str]:
    return [*result.notes, *_picture_warnings(result, everything)]


def _picture_warnings(result: DatasetImport, everything: bool) -> list[str]:
    problems = result.problems
    if not problems:
        return []
    fate = "can be scored but not shown" if result.splits else "cannot be shown"
    if len(problems) == result.pictures and all(each.cause == NOT_FOUND for each in problems):
        return [Message(f"No pictures were found, so {result.dataset} {fate}. To attach them, ", ATTACH)]
    # A damaged picture is easily lost among thousands that were never downloaded.
    ordered = sorted(problems, key=lambda each: each.cause == NOT_FOUND)
    lines = [f"{len(problems):,} of {counted(result.pictures, 'picture')} {fate}:"]
    lines += [f"  {each.file_name} {each.cause}" for each in (ordered if everything else ordered[:NAMED])]
    if len(problems) > NAMED and not everything:
        rest = Remedy("; run this again with -v 2 to list them all", ", which the log lists")
        lines.append(Message(f"  and {len(problems) - NAMED:,} more", rest))
    return [NEW_LINE.join(lines)]


def outputs_summary(result: OutputsImport, dataset: str, system: str) -> str:
    parts = [_system_summary(each, dataset, name) for name, each in result.systems.items()]
    if list(result.systems) != [system]:
        parts.insert(0, f"{system} is split into {counted(len(parts), 'system')}.")
    return NEW_LINE.join([*parts, *result.columns])


def outputs_amount(matched: Matched) -> str:
    sizes = [len(texts) for texts in matched.sets.values()]
    amount = f"{counted(sum(sizes), 'expression')} for {counted(len(sizes), 'target')}"
    if max(sizes) > 1:
        amount += f", in sets of {min(sizes)}" + ("" if min(sizes) == max(sizes) else f" to {max(sizes)}")
    return amount


def outputs_notes(matched: Matched, dataset: str) -> list[str]:
    """Say what was left out of a system's rows, and what was made of the rest."""
    sets, wrapped, unknown, id_name, notes = matched
    lines = []
    if wrapped:
        lines.append(f"Left out {counted(wrapped, 'row')} at the end, repeating the start of the file.")
    if unknown:
        examples = ", ".join(unknown[:3])
        skipped = counted(len(unknown), id_name)
        lines.append(f"Skipped {skipped} not in {dataset}, such as {examples}.")
    lines += notes
    if empty := sum(not text.strip() for texts in sets.values() for text in texts):
        lines.append(f"Kept {counted(empty, 'empty expression')}.")
    return lines


def _system_summary(result: SystemImport, dataset: str, system: str) -> str:
    added, replaced, unchanged, removed = result.changes
    amount = outputs_amount(result.matched)
    if not added and not replaced and not removed:
        lines = [f"{system} in {dataset} already has these {amount}; nothing changed."]
    else:
        lines = [f"Imported {system} into {dataset}: {amount}."]
        if replaced or unchanged:
            lines.append(f"Targets: {added:,} new, {replaced:,} replaced, {unchanged:,} unchanged.")
        if removed:
            lines.append(
                f"Removed the earlier text of {counted(removed, 'other target')} in the same splits."
            )
    lines += outputs_notes(result.matched, dataset)
    rows = [
        (here.split, here.targets, here.share, overall.share)
        for here, overall in zip(result.coverage, result.system_coverage, strict=True)
    ]
    headers = ["split", "targets", "in this file", "in the system"]
    table = tabulate(rows, headers, intfmt=",", disable_numparse=[0], colalign=["left", *["right"] * 3])
    return NEW_LINE.join([*lines, table])


def outputs_warnings(result: OutputsImport, dataset: str) -> list[str]:
    """Other programs have decoders and settings that we lack, so one that we do not know is no error."""
    try:
        if result.decoder:
            parse_decoder(result.decoder)
    except GeneratorError as error:
        advice = (
            " It is recorded as you wrote it. If it is misspelt, figures will not group this system "
            f"with its like. Import it into {dataset} again, spelt right: give another system name, "
        )
        return [Message(message_of(error), advice, OR_REPLACE, ".")]
    return []
