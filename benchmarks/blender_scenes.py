"""The benchmarks in Blender. Times are of whole frame changes; memory is the growth of the peak."""

from collections.abc import Callable
from typing import Any

import numpy as np
from blender_process import forget_bytecode, run
from measuring import show
from net import SIDE

_BACKENDS = ("numba", "numpy")
_FRAMES = 48
_SUBSTEPS = (10, 1)  # Blender's default, and its quickest
_TIMES = ("start", "reading", "first", "again", "seconds")


def _job(name: str, backend: str | None, *arguments: Any) -> Any:
    return run(f"blender_jobs.{name}", backend, *arguments)


def _best(jobs: dict[str, tuple], rounds: int = 3) -> dict[str, Any]:
    """The figures of each job with its least times.

    The jobs take turns, so that a slow minute of the machine does not fall on one alone.
    """
    runs = [{engine: _job(*job) for engine, job in jobs.items()} for _ in range(rounds)]
    for engine, figures in runs[0].items():
        for field in vars(figures).keys() & _TIMES:
            setattr(figures, field, min(getattr(each[engine], field) for each in runs))
    return runs[0]


def _ours(job: str, *arguments: Any) -> dict[str, tuple]:
    return {f"Springworks {name}": (job, name, *arguments) for name in _BACKENDS}


def _memory(figures: Any) -> str:
    return f"memory {figures.memory:.0f} MB"


def _error(figures: Any, truth: Any) -> str:
    return f"error {np.linalg.norm(np.subtract(figures.places, truth.places), axis=1).max():.1e} m"


def _show_playback(engine: str, figures: Any, frames: int, *more: str) -> None:
    times = (f"{name} {1000 * getattr(figures, name):.1f} ms" for name in ("first", "again"))
    engine += f", {figures.frames} frames only" * (figures.frames < frames)
    start = f"start {figures.start:.2f} s", f"of it reading {figures.reading:.2f} s"
    show(engine, *start, *times, *more, _memory(figures))


def _compile() -> None:
    """In a process of its own, whose memory does not count."""
    run("", "numba")


def net() -> None:
    """The net, links at the centres and not shown: its start, then each of 48 frames, twice."""
    truth = _job("net_truth", "numba", SIDE, _FRAMES)
    jobs: dict[str, tuple] = {
        f"Generic Spring, {count} substeps": ("play", None, "stock_net", _FRAMES, SIDE, count)
        for count in _SUBSTEPS
    }
    for label, with_links in (("boxes alone", False), ("beside the idle links", True)):
        jobs[f"Baked keys, {label}"] = ("keyed_net", "numba", SIDE, _FRAMES, with_links)
    for engine, figures in _best(jobs | _ours("play", "our_net", _FRAMES, SIDE)).items():
        _show_playback(engine, figures, _FRAMES, _error(figures, truth))


def bake() -> None:
    """Simulating the net and keying 250 frames. The error is that at 2 s."""
    truth = _job("net_truth", "numba", SIDE, _FRAMES)
    jobs = {"Generic Spring, keyframe_insert": ("stock_bake", None, SIDE, 10, 250, _FRAMES)}
    for engine, figures in _best(jobs | _ours("our_bake", SIDE, 250, _FRAMES), rounds=2).items():
        show(engine, f"{figures.seconds:.2f} s", _error(figures, truth), _memory(figures))


def pile() -> None:
    """512 boxes fall into a pile for 96 frames, with the deepest overlap ever and at the end."""
    _compile()
    jobs: dict[str, tuple] = {
        f"Rigid bodies, {count} substeps": ("pile", None, "stock_pile", 96, count)
        for count in (10, 4, 1)
    }
    jobs["Springworks numba"] = ("pile", "numba", "our_pile", 96)
    rows = _best(jobs) | {"Springworks numpy": _job("pile", "numpy", "our_pile", 96)}
    for engine, figures in rows.items():
        depths = f"{1000 * figures.overlap:.1f} mm, {1000 * figures.last_overlap:.1f} mm"
        _show_playback(engine, figures, 96, depths)


def pucks() -> None:
    """2,000 pucks at the sample's density, for 96 frames. 24 fps is 41.7 ms."""
    _compile()
    for engine, figures in _best(_ours("swarm", 2000, 96)).items():
        _show_playback(engine, figures, 96, f"{figures.escaped} escaped")


def attraction() -> None:
    """1,000 attracting bodies: a star in a disc, with a softening of 0.1 m."""
    _compile()
    for engine, figures in _best(_ours("play", "disc", _FRAMES)).items():
        _show_playback(engine, figures, _FRAMES)


def growth() -> None:
    """Nets of 1,024 and 10,000 boxes for 12 frames, and how the cost of a box grows."""
    _compile()
    sides = (SIDE, 100)
    rows = {"Baked keys, idle links": [_job("keyed_net", "numba", n, 12, True) for n in sides]}
    for name in _BACKENDS:
        rows[f"Springworks {name}"] = [_job("play", name, "our_net", 12, n) for n in sides]
    for engine, (small, large) in rows.items():
        for label, figures in (("1,024", small), ("10,000", large)):
            _show_playback(f"{engine}, {label}", figures, 12)
        ratios = (
            f"{field} {getattr(large, field) / getattr(small, field) * (SIDE / 100) ** 2:.2f}×"
            for field in ("start", "first", "again", "memory")
        )
        show(f"{engine}, for each box", *ratios)


def cache() -> None:
    """A net of 1,024 moving boxes at frame 10,000, and the memory added since frame 2."""
    _compile()
    figures = _job("long_run", "numba", SIDE + 2, 10_000)
    held = f"{figures.bodies:,} × {figures.frames:,}"
    show(
        "Springworks, the same on both backends", held, f"{figures.seconds:.1f} s", _memory(figures)
    )


def edits() -> None:
    """Changing a mass at frame 100: the wait for the new pose, and a window's longest pause."""
    _compile()
    delays = {name: _job("edits", name, 100).delays for name in _BACKENDS}
    for sample in delays["numba"]:
        times = ((name, *(1000 * t for t in delays[name][sample])) for name in _BACKENDS)
        show(sample, *("{} {:.0f} ms, {:.0f} ms".format(*row) for row in times))


def starting() -> None:
    """Enabling the extension in a new Blender, and loading all compiled kernels: the best of 3."""
    _compile()
    starts = [run("", "numba") for _ in range(3)]
    forget_bytecode()
    first = run("", "numpy")
    show("Enabling", f"{min(start.enabling for start in starts):.3f} s")
    show("Enabling for the first time, with no bytecode", f"{first.enabling:.3f} s")
    memory = f"memory {starts[0].base - first.base:.0f} MB"
    show("Loading the kernels", f"{min(start.loading for start in starts):.2f} s", memory)


BENCHMARKS: dict[str, Callable[[], None]] = {
    f"blender-{benchmark.__name__}": benchmark
    for benchmark in (net, bake, pile, pucks, attraction, growth, cache, edits, starting)
}
