"""Draws the place that a reader would take a shared name for."""

from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace
from carmen_seq2seq.build.names.namesakes import Namesakes
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.lookup.readings import SHARPNESS

_NEGLIGIBLE = 0.02


class Meanings(Namesakes):
    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._contests: dict[str, dict[NamedPlace | None, float]] = {}

    def meant(self, rng: Rng, named: NamedPlace, name: str) -> NamedPlace | None:
        """What `name` alone is taken for. None is the everyday word."""
        contest = self._contest(name)
        return rng.weighted(contest) if contest else named

    def meant_within(self, rng: Rng, named: NamedPlace, name: str, admin: NamedPlace | None) -> NamedPlace:
        """What `name` is taken for when the subject's country, or this admin, is written beside it."""
        contest = self._contest(name)
        if not contest:
            return named
        rivals = {
            rival: mass
            for rival, mass in contest.items()
            if rival
            and rival.country == named.country
            and rival.kind != "country"
            and (admin is None or rival.admin is admin)
        }
        return rng.weighted(rivals) if rivals else named

    def _contest(self, name: str) -> dict[NamedPlace | None, float] | None:
        """The odds of each reading, or None for a name with only one."""
        if name in self._contests:
            return self._contests[name]
        holders = self.holders.get(name, ())
        word = self.word_users(name)
        if not holders or (len(holders) == 1 and word < _NEGLIGIBLE * self.strength(name)):
            return None
        contest: dict[NamedPlace | None, float] = {
            named: mass**SHARPNESS for named, mass in self.ranked_holders(name).items()
        }
        contest[None] = word**SHARPNESS
        self._contests[name] = dict(sorted(contest.items(), key=lambda item: -item[1]))
        return self._contests[name]
