"""Equal bodies and links are read once, which must not hide what tells them apart."""

import numpy as np
from numpy.testing import assert_allclose
from stage import assign, cube, empty, join, key, path_of, problems, seconds
from theory import drop

FRAMES = range(1, 9)


def test_each_of_several_copies_keeps_its_own_settings(scene):
    weights = [cube("Weight", (3 * n, 0, -3)) for n in range(5)]
    links = [join(empty("Hook", (w.location.x, 0, 0)), w, stiffness=20, damping=2) for w in weights]
    links[2].springworks.link.stiffness = 40
    key(links[3], "springworks.link.stiffness", {1: 60})
    links[3].springworks.link.stiffness = 20
    assign(weights[4].springworks.body, force=(0, 0, 9.81))
    expected = [drop(seconds(FRAMES), k, 2) for k in (20, 20, 40, 60)] + [np.zeros(len(FRAMES))]
    for weight, fall in zip(weights, expected, strict=True):
        assert_allclose(path_of(weight, FRAMES)[:, 2], -3 - fall, atol=1e-4)
    weights[1].location.x = np.nan
    assert '"Weight.001" has a transform that is not a number' in problems()[0]
