"""Chains of the core, moved by their roots, and what is measured of them."""

import numpy as np
from scipy.optimize import curve_fit
from scipy.spatial.transform import Rotation

import physics_core as pc
from physics_core import chains

DOWN = Rotation.from_euler("x", -90, degrees=True)
LEVEL = Rotation.identity()


def still(time):
    return np.zeros(3)


def run_of(
    seconds, count=5, *, place=still, turn=lambda time: LEVEL, roots=((0, 0, 0),), length=1.0,
    fps=24, things=(), ties=(), loads=(), loops=False, backend="numpy",
    world=None, **settings,
):  # fmt: skip
    """Straight chains along their own Y. Bone i of root r is number i · len(roots) + r."""
    wide, times = len(roots), np.arange(round(seconds * fps) + 7) / fps
    bones = [chains.Bone(f"b{i}", max(i - wide, -1), i % wide) for i in range(count * wide)]
    animation = chains.Animation(chains.Skeleton(bones))
    rest = np.array([np.add(r, (0, i * length / count, 0)) for i in range(count) for r in roots])
    turns, places = [turn(t) for t in times], np.array([place(t) for t in times], dtype=float)
    heads = np.array([rotation.apply(rest) for rotation in turns]) + places[:, None]
    quaternions = np.array([[np.roll(rotation.as_quat(), 1)] * len(bones) for rotation in turns])
    animation.extend(heads, quaternions, np.full(heads.shape[:2], length / count), heads[:, :wide])
    scene = pc.Scene(**(world or {}))
    for thing in things:
        scene.add(thing)
    described = [chains.Chain(**settings) for _ in roots]
    period = round(seconds * fps) if loops else None
    return chains.Run(animation, times, described, scene, ties, period, backend, loads)


def joints_of(run, places, bone_length):
    """Every bone's head and tail (places, bones, 2, 3)."""
    run.reach(max(places))
    poses = [run.pose(place) for place in places]
    rods = np.array([p.turns[:, :, 1] * p.stretch[:, None] * bone_length for p in poses])
    heads = np.array([pose.heads for pose in poses])
    return np.stack([heads, heads + rods], axis=2)


def play(seconds, count=5, every=1.0, **options):
    places = np.arange(0, round(seconds * options.get("fps", 24)) + 1e-9, every)
    run = run_of(seconds, count, **options)
    return joints_of(run, places, options.get("length", 1.0) / count)


def tips(seconds, count=5, **options):
    return play(seconds, count, **options)[:, -1, 1]


def along(joints, count=21):
    """Points on the bones' axes."""
    share = np.linspace(0, 1, count)[:, None]
    return joints[..., :1, :] * (1 - share) + joints[..., 1:, :] * share


def ringing(times, values, frequency, damping_ratio):
    """The undamped frequency and the damping ratio that fit best, from a first guess."""

    def wave(t, f, ratio, a, b, level):
        phase = 2 * np.pi * f * t
        swing = phase * np.sqrt(1 - ratio**2)
        return np.exp(-ratio * phase) * (a * np.cos(swing) + b * np.sin(swing)) + level

    scaled = (values - values[-1]) / np.ptp(values)
    return curve_fit(wave, times - times[0], scaled, (frequency, damping_ratio, 0.5, 0.5, 0))[0][:2]
