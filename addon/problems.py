"""What Springworks tells the user instead of failing silently."""

import logging
from typing import NamedTuple, Protocol

log = logging.getLogger("springworks")


class Problem(NamedTuple):
    """A message that names the object, the cause and the fix."""

    uid: int  # the `session_uid` of the object to select, or 0
    message: str
    blocking: bool = True  # the motion is not what was set up, so it must not be baked
    affected: frozenset[int] = frozenset()  # the other objects whose motion it spoils


class Culprit(Protocol):
    @property
    def session_uid(self) -> int: ...


class Refusal(Exception):
    """Something that cannot be done. Its text is for the user."""

    def __init__(self, message: str, culprit: Culprit | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(culprit.session_uid if culprit else 0, message)
