"""The model card that training writes into a checkpoint."""

from collections.abc import Mapping
from pathlib import Path

from carmen_seq2seq import __version__
from carmen_seq2seq.training.data import Data
from carmen_seq2seq.training.objective import Score
from carmen_seq2seq.training.schedule import Position
from carmen_seq2seq.training.settings import Preset, TrainingOptions
from carmen_seq2seq.training.start import Start

_DATA = {
    "synthetic": "pairs generated from open gazetteers and word lists",
    "tweets": "{:,} pairs of profile location and geotag",
    "corrections": "{:,} corrections",
}
_PRIVACY = """
## Privacy

A model can memorise what it is trained on{}. Share this folder only with people who may see those texts.
"""


def model_card(
    settings: TrainingOptions,
    start: Start,
    data: Data,
    preset: Preset,
    position: Position,
    scores: Mapping[str, Score],
) -> str:
    origin = (
        settings.base
        or settings.model
        or ("random weights" if settings.from_scratch else "the shipped model")
    )
    millions = start.model.num_parameters() / 1e6
    facts = {
        "Started from": Path(origin).resolve().name if Path(origin).is_dir() else origin,
        "Architecture": f"{start.model.config.model_type}, {millions:.1f}M parameters",
        "Data": _DATA[data.kind].format(len(data.table or ())),
        "Preset": f"{preset.name}: learning rate {preset.learning_rate:g}, batches of {preset.batch_size:,}",
        "Run": f"{position.step:,} steps, {position.pairs:,} pairs, {position.seconds / 60:.1f} minutes",
        "Seed": settings.seed,
        "Label order": start.labels.order,
    }
    lines = [
        "---\nlibrary_name: transformers\ntags: [carmen-seq2seq, geolocation]\n---\n",
        "# A carmen-seq2seq model\n",
        "It rewrites a free-text profile location into a place of GeoNames "
        f"(CC BY 4.0). It was trained with carmen-seq2seq {__version__}; load it with "
        "`Geolocator(model=FOLDER)`.\n",
        *(f"- **{name}:** {fact}" for name, fact in facts.items()),
    ]
    if scores:
        lines += [
            "\n## Validation\n",
            "Exact is the share of pairs whose whole label is the model's first choice, with no trie. "
            "`carmen-seq2seq evaluate` gives the full tables.\n",
            "| Pairs | Loss per token | Exact |\n| --- | --- | --- |",
            *(f"| {name} | {score.loss:.3f} | {score.exact:.1%} |" for name, score in scores.items()),
        ]
    if data.table:
        listed = f", and `{start.lookup.FILE}` lists corrections and texts that several users share"
        lines.append(_PRIVACY.format(listed if start.lookup.settings["names"] else ""))
    return "\n".join(lines).rstrip() + "\n"
