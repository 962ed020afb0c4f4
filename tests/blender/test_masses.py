import bpy
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, hang, path_of, problems


def weighed(body):
    """By how far a newton moves it in a second."""
    bpy.context.scene.use_gravity = False
    body.springworks.body.force = (1, 0, 0)
    return 0.5 / path_of(body, [25])[0, 0]


def test_a_density_gives_the_mass_of_the_scaled_mesh(scene):
    body = cube("Body", size=0.1, role="DYNAMIC", mass_from="DENSITY", density=500)
    body.scale = (-2, 1, 3)
    assert_allclose(weighed(body), 3, rtol=1e-5)
    assign(body.springworks.body, mass_from="MATERIAL", material="STEEL")
    assert_allclose(weighed(body), 47.1, rtol=1e-5)
    scene.unit_settings.scale_length = 0.5
    assert_allclose(weighed(body), 47.1 / 16, rtol=1e-5)  # an eighth, and the way is in units


def test_a_flat_body_cannot_be_weighed_by_its_density():
    bpy.ops.mesh.primitive_plane_add()
    assign(bpy.context.object.springworks.body, role="DYNAMIC", mass_from="DENSITY")
    assert 'Body "Plane" has a density but no volume' in problems()[0]


@pytest.mark.parametrize("shape", ["NONE", "SPHERE"])
def test_a_rig_can_stay_out_of_settling(scene, shape):
    _, weight, _ = hang()
    ball = cube("Ball", (5, 0, 0), role="DYNAMIC", velocity=(0, 3, 0), use_settle=False)
    ball.springworks.body.collision_shape = weight.springworks.body.collision_shape = shape
    scene.springworks.settle = True
    assert_allclose(path_of(weight, [1, 5])[:, 2], -3 - 9.81 / 20, atol=1e-4)
    assert_allclose(path_of(ball, [5])[0], (5, 0.5, -9.81 / 72), atol=1e-5)
