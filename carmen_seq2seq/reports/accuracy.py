"""The accuracy on a checked sample, as a table and in words."""

from typing import Any

from carmen_seq2seq.reports.tables import Table

_MEASURES = {
    "country": "Right country",
    "admin": "Right country and state",
    "city": "Right country, state, and city or county",
    "missed": "Missed: a place that got no answer",
    "false_place": "False place: no place, yet an answer",
}


def accuracy_table(figures: dict[str, Any]) -> Table:
    """It has no rows unless a sample was checked."""
    if not (accuracy := figures["accuracy"]):
        return Table([])
    rows = [
        {
            "Measure": name,
            "Share": f"{share['value']:.1%}",
            "95% interval": f"{share['low']:.1%}–{share['high']:.1%}",
            "Of rows": share["rows"],
        }
        for key, name in _MEASURES.items()
        if (share := accuracy[key])
    ]
    caption = (
        f"Accuracy on {accuracy['checked']:,} checked rows ({accuracy['unmarked']:,} unmarked, left out)"
    )
    return Table(rows, caption)


def accuracy_in_words(figures: dict[str, Any]) -> str:
    accuracy, unit = figures["accuracy"], "accounts" if figures["users"] else "records"

    def share(key: str) -> str:
        return "{value:.1%} ({low:.1%} to {high:.1%})".format(**accuracy[key])

    drawn = accuracy["checked"] + accuracy["unmarked"]
    part = f"{accuracy['checked']:,} of " if accuracy["unmarked"] else ""
    text = (
        f"We checked the answers to the self-reported locations of {part}a random sample of {drawn:,} {unit} "
        "that gave one (Wilson 95% intervals in parentheses)."
    )
    if places := accuracy["missed"]:
        text += (
            f" Of the {places['rows']:,} that named a place, the answer had the right country for "
            f"{share('country')}, the right state too for {share('admin')}, and the right city or county too "
            f"for {share('city')}; a level that the text did not give was right if left empty. "
            f"The {share('missed')} that got no answer count as wrong."
        )
    if others := accuracy["false_place"]:
        text += f" Of the {others['rows']:,} that named no place, {share('false_place')} were given one."
    return text
