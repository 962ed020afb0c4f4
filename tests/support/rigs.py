"""Small scenes of the core that many tests use."""

import physics_core as pc

NO_GRAVITY = (0, 0, 0)


def hang(mass=1.0, gravity=(0, 0, -9.81), height=-1.0, speed=0.0, **law):
    """A weight under the origin. Returns the scene, the weight and the link."""
    scene = pc.Scene(gravity=gravity)
    weight = pc.Body("weight", mass=mass, position=(0, 0, height), velocity=(0, 0, speed))
    return scene, scene.add(weight), scene.add(pc.Link(pc.WORLD, weight, **law))


def lone(gravity=NO_GRAVITY, **body):
    scene = pc.Scene(gravity=gravity)
    return scene, scene.add(pc.Body("body", **body))


def heights(rig, times, **options):
    return pc.simulate(rig[0], times, **options).position(rig[1])[:, 2]
