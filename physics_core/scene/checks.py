"""Checks of single fields. Each returns the value in its plain form or raises `SceneError`."""

import math
from typing import Any, NoReturn

import numpy as np

from ..errors import SceneError
from ..kernels.primitives import Array

LARGEST = 1e60  # beyond this, products of a few inputs overflow
SMALLEST = 1 / LARGEST  # stands for "more than zero"


def refuse(item: str, field: str, wanted: str, value: object) -> NoReturn:
    shown = repr(value)
    shown = shown if len(shown) <= 80 else f"{shown[:77]}..."
    raise SceneError(f"{item}: {field} must be {wanted}, not {shown}.")


def array(item: str, field: str, value: Any, wanted: str) -> Array:
    """Any shape of finite numbers."""
    try:
        given = np.asarray(value)
        if given.dtype.kind not in "biufO":
            raise TypeError
        result = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        refuse(item, field, wanted, value)
    if not (np.abs(result) < LARGEST).all():
        refuse(item, field, f"{wanted}, all finite", value)
    return result


def scalar(item: str, field: str, value: Any, least: float = -math.inf) -> float:
    if type(value) is not float:
        result = array(item, field, value, "a number")
        if result.shape != ():
            refuse(item, field, "one number", value)
        value = float(result)
    if not abs(value) < LARGEST:
        refuse(item, field, "a finite number", value)
    if value < least:
        named = {0.0: "zero or more", SMALLEST: "more than zero"}
        refuse(item, field, named.get(least, f"at least {least:g}"), value)
    return value


def positive(item: str, field: str, value: Any) -> float:
    return scalar(item, field, value, SMALLEST)


def components(item: str, field: str, value: Any, count: int = 3) -> Any:
    is_plain = type(value) is tuple and len(value) == count
    if is_plain and all(type(part) is float and abs(part) < LARGEST for part in value):
        return value
    result = array(item, field, value, f"{count} numbers")
    if result.shape != (count,):
        refuse(item, field, f"{count} numbers", value)
    return tuple(result.tolist())


def switches(item: str, field: str, value: Any) -> tuple[bool, ...]:
    if type(value) is tuple and len(value) == 3 and all(type(part) is bool for part in value):
        return value
    return tuple(map(bool, components(item, field, value)))


def unit(item: str, field: str, value: Any, count: int = 3) -> Any:
    """A direction or a quaternion, scaled to length 1."""
    parts = components(item, field, value, count)
    size = math.hypot(*parts)
    if size < SMALLEST:
        refuse(item, field, "of a length above zero", value)
    return parts if abs(size - 1.0) < 1e-15 else tuple(part / size for part in parts)


def rising(item: str, field: str, value: Any, strictly: bool = True) -> Array:
    result = array(item, field, value, "a sequence of numbers")
    if result.ndim != 1:
        refuse(item, field, "a flat sequence of numbers", value)
    gaps = np.diff(result)
    if (gaps <= 0 if strictly else gaps < 0).any():
        refuse(item, field, "in rising order", value)
    return result


def inertia(item: str, value: Any) -> Any:
    """Three principal moments, or a symmetric tensor, positive either way."""
    wanted = "three moments or a symmetric 3 × 3 tensor, positive about every axis"
    result = array(item, "inertia", value, wanted)
    if result.shape == (3,) and result.min() > SMALLEST:
        return tuple(result.tolist())
    if result.shape == (3, 3) and np.abs(result - result.T).max() <= 1e-6 * np.abs(result).max():
        result = 0.5 * (result + result.T)
        if np.linalg.eigvalsh(result)[0] > SMALLEST:
            return result
    refuse(item, "inertia", wanted, value)
