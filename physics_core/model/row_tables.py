"""The tables from which rows are measured. `scene/rows.py` says what their items are.

An end is one node of one row. The first columns of `Work.jacobian` are the rows' ends A, then come
their ends B, and then the further ends of rows that touch more than two nodes.
"""

from typing import NamedTuple

from .tables import lay_out


class _Projection(NamedTuple):
    normal: int = 3  # in A's axes
    point: int = 3  # in B's axes
    offset: int = 1  # of A's point along the normal
    placed: int = 1  # 1 for a point, 0 for a direction
    plain: int = 1  # 1 if it is a coordinate by itself
    constants: int = 4


class _ProjectionIndex(NamedTuple):
    a: int = 1
    b: int = 1


class _Projected(NamedTuple):
    """A projection at one instant. Two last columns stay zero, for angles of only two."""

    normal: int = 3  # in world axes, as are the next four
    arm: int = 3
    reach: int = 3  # from A's centre to B's point
    angular_a: int = 3
    angular_b: int = 3
    raw: int = 1
    rate: int = 1
    bend: int = 1  # its second derivative when neither body accelerates
    partial: int = 1  # of its coordinate by it
    value: int = 1  # of its coordinate, if it is the first of that
    curvature: int = 1  # likewise: the coordinate's bend from the projections' rates alone


class _Curved(NamedTuple):
    """A coordinate that is not plain. They are sorted by law, then by island."""

    first: int = 1
    third: int = 1  # of an angle's projections
    turns: int = 1  # the entry of the state vector that keeps an angle's whole turns


class _Share(NamedTuple):
    """One projection's part in one row."""

    row: int = 1
    projection: int = 1
    end_a: int = 1
    end_b: int = 1


class _RowEnd(NamedTuple):
    row: int = 1
    node: int = 1


PROJECTION, PROJECTION_ROWS = lay_out(_Projection())
PROJECTION_INDEX, PROJECTION_INDEX_ROWS = lay_out(_ProjectionIndex())
PROJECTED, PROJECTED_ROWS = lay_out(_Projected())
CURVED, CURVED_ROWS = lay_out(_Curved())
SHARE, SHARE_ROWS = lay_out(_Share())
ROW_END, ROW_END_ROWS = lay_out(_RowEnd())

ENGAGED, AT_LEAST, AT_GREATEST, YIELDING = 0.0, -1.0, 1.0, 2.0  # values of `State.row_mode`
CATCHING_UP = 0.5  # another: a servo is engaged, but has not yet made up its lag
SHUT = 1e-7  # m or rad: closing a gap this small does not change the forces
PADDING = 2e-9  # of a row's give, if it may repeat what other rows say
ROUNDING = 1e-14  # of the diagonal itself, which a slim body makes far larger
