"""How a run reads its inputs, and what it writes them back into."""

from typing import Literal, NamedTuple

Detail = Literal["where", "usual", "who", "whole"]
"""How much of a `Tweet` to read. Each field costs time.

- where: the profile, the geotags and the preferred region.
- usual: every field up to the preferred region.
- who: every field but the tweet's id and text. Ids are checked, and dates must have one reading.
- whole: every field.
"""


class Reading(NamedTuple):
    """How to read every input of a run: the user's options, and how much of a record the command needs."""

    format: str | None = None
    columns: tuple[str, ...] = ()
    """Those whose text is joined to make the profile, in place of the usual one."""
    encoding: str | None = None
    prefer_column: str | None = None
    """It has each record's own country or state."""
    group_column: str | None = None
    date_order: str | None = None
    uses_geotags: bool = True
    """Whether a broken point is a fault. If only profiles are used, it is not."""
    detail: Detail = "usual"

    @property
    def named_columns(self) -> tuple[str, ...]:
        """Every column that the user named."""
        return (*self.columns, *filter(None, (self.prefer_column, self.group_column)))


DEFAULT_READING = Reading()


class Writing(NamedTuple):
    """The output that batches are rendered for."""

    into: str | None = None
    """The format that the output's name asks for, if it asks."""
    is_shared: bool = False
    """Whether all inputs go to one output, which must then hold the columns that their paths gave."""
    copies_records: bool = True
    """Whether the records' own text is written back, so that a batch must keep it."""
    has_several_inputs: bool = False


NO_OUTPUT = Writing(copies_records=False)
