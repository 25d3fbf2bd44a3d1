"""Postal codes as templates: # is any digit and @ any letter."""

from string import ascii_lowercase, digits

BLANKS = {"#": digits, "@": ascii_lowercase}


def templates_for(prefix: str, shapes: list[str]) -> list[str]:
    """The templates of a country's codes that begin with `prefix`."""
    fitted = (_fit([c for c in prefix.lower() if c.isalnum()], shape) for shape in shapes)
    return [template for template in fitted if template]


def _fit(prefix: list[str], shape: str) -> str | None:
    template = list(shape)
    blanks = [i for i, mark in enumerate(shape) if mark in BLANKS]
    if len(prefix) > len(blanks):
        return None
    for i, character in zip(blanks, prefix, strict=False):
        if character not in BLANKS[shape[i]]:
            return None
        template[i] = character
    # Leading letters are a whole area: Manchester's "m" must not grow into Motherwell's "ml".
    if "".join(prefix).isalpha() and shape[len(prefix) : len(prefix) + 1] == "@":
        return None
    return "".join(template)


def tells_country(code: str) -> bool:
    """Whether a code or template could only be postal. Many countries use plain digits."""
    return not code.replace("#", "0").replace(" ", "").isdigit()
