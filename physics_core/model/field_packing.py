"""Force fields as rows of the islands' table, since each island meets them at its own time."""

from collections.abc import Sequence

from ..scene.fields import CHOICES, Field
from .channels import Numbers
from .item_tables import rows_for

FIELD, FIELD_ROWS = rows_for("FieldRows", Field, position=3, axis=3, **dict.fromkeys(CHOICES, 1))


def fill_fields(numbers: Numbers, table: str, top: int, fields: Sequence[Field]) -> None:
    """One field after another from the row `top` down, the same in every column."""
    count = numbers.tables[table].shape[1]
    for n, field in enumerate(fields):
        first = top + n * FIELD_ROWS
        rows = type(FIELD)(*(first + row for row in FIELD))  # pyright: ignore
        numbers.fill_settings(table, rows, Field, [field] * count)
        numbers.fill(table, rows.position, [field.position] * count)
        numbers.fill(table, rows.axis, [field.axis] * count)
        for name, choices in CHOICES.items():
            value = field.side if name == "side" else choices.index(getattr(field, name))
            numbers.fill(table, getattr(rows, name), [value] * count)
