"""What YAML and TOML are read as: text, lists, and tables that remember their lines.

Scalars stay as they were written, because only the key knows whether `3.10` and `no` are a number and a flag.
"""

from collections.abc import Sequence
from typing import TypeAlias

from pressline.drafts.limits import MAX_NESTING

Value: TypeAlias = "str | list[Value] | Table | None"

TOO_DEEP = f"values are nested more than {MAX_NESTING} deep. Flatten them."
_FLAGS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(("false", "no", "off", "n", "0"), False)


class Table(dict[str, Value]):
    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, int] = {}
        self.flush = False
        """Whether it is YAML out of which a key can be cut: each starts a line, and none refers to another."""
        self.statements: Sequence[tuple[str, bool, str]] = ()
        """In TOML, each one's top-level key, whether it is part of a [table], and its text. A comment has no key."""


def flag(value: Value) -> bool | None:
    """True or false in any usual spelling; None for anything else."""
    return _FLAGS.get(value.strip().lower()) if isinstance(value, str) else None
