"""The net in the core beside MuJoCo's tendons: links from face to face, pre-stretched, for 2 s."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from measuring import each_backend, show, timed
from net import BOX, CELLS, DAMPING, PAIRS, STIFFNESS, Cell, is_rim

import physics_core as pc

_TIMES = np.arange(49) / 24
_REST = 0.5
_MOMENT = BOX**2 / 6
_WITHIN = 1e-4
_FREE = [cell for cell in CELLS if not is_rim(cell)]


def _arm(cell: Cell, towards: Cell) -> tuple[float, ...]:
    return (*(BOX / 2 * (b - a) for a, b in zip(cell, towards, strict=True)), 0.0)


def _ours() -> Any:
    scene, nodes = pc.Scene(), {}
    for cell in CELLS:
        kind = pc.Anchor if is_rim(cell) else partial(pc.Body, inertia=(_MOMENT,) * 3)
        nodes[cell] = scene.add(kind(str(cell), position=(*cell, 0)))
    for a, b in PAIRS:
        law: dict[str, Any] = {"stiffness": STIFFNESS, "damping": DAMPING, "rest_length": _REST}
        scene.add(pc.Link(nodes[a], nodes[b], point_a=_arm(a, b), point_b=_arm(b, a), **law))

    def run(tolerance: float | None) -> Any:
        motion = pc.simulate(scene, _TIMES, tolerance=tolerance)
        return np.stack([motion.position(nodes[cell]) for cell in _FREE], axis=1)

    return run


def _mujoco() -> Any:
    mujoco: Any = import_module("mujoco")
    sites, tendons = dict.fromkeys(CELLS, ""), ""
    for number, pair in enumerate(PAIRS):
        for side, (cell, other) in zip("ab", (pair, pair[::-1]), strict=True):
            sites[cell] += '<site name="{}{}" pos="{} {} {}"/>'.format(
                side, number, *_arm(cell, other)
            )
        tendons += f'<spatial stiffness="{STIFFNESS}" damping="{DAMPING}" springlength="{_REST}">'
        tendons += f'<site site="a{number}"/><site site="b{number}"/></spatial>'
    free = f'<freejoint/><inertial pos="0 0 0" mass="1" diaginertia="{f"{_MOMENT} " * 3}"/>'
    bodies = "".join(
        f'<body pos="{c[0]} {c[1]} 0">{"" if is_rim(c) else free}{sites[c]}</body>' for c in CELLS
    )
    options = '<option integrator="RK4"><flag constraint="disable" contact="disable"/></option>'
    model = mujoco.MjModel.from_xml_string(
        f"<mujoco>{options}<worldbody>{bodies}</worldbody><tendon>{tendons}</tendon></mujoco>"
    )
    data = mujoco.MjData(model)

    def run(steps_per_frame: int) -> Any:
        model.opt.timestep = 1 / 24 / steps_per_frame
        mujoco.mj_resetData(model, data)
        rows = [data.qpos.reshape(-1, 7)[:, :3].copy()]
        for _ in _TIMES[1:]:
            mujoco.mj_step(model, data, steps_per_frame)
            rows.append(data.qpos.reshape(-1, 7)[:, :3].copy())
        return np.array(rows)

    return run


def main() -> None:
    ours, theirs = _ours(), _mujoco()
    truth = theirs(60)

    def report(engine: str, run: Any, settings: Any) -> None:
        """At the first of the settings that is within 0.1 mm."""
        for setting in settings:
            error = np.linalg.norm(run(setting) - truth, axis=2).max()
            if error < _WITHIN:
                seconds = timed(partial(run, setting), repeats=3)[0]
                return show(f"{engine} {setting or ''}", f"{seconds:.3f} s", f"error {error:.1e} m")
        return show(engine, "never within 0.1 mm")

    report("MuJoCo RK4, steps a frame:", theirs, range(2, 30))
    for name in each_backend():
        report(f"Springworks {name}, tolerance", ours, (0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4))
        report(f"Springworks {name}, default", ours, [None])
