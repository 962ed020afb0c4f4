from numpy.testing import assert_allclose
from stage import assign, cube, path_of


def floor(**surface):
    cube("Floor", (0, 0, -0.5), role="ANCHOR", collision_shape="PLANE", **surface)


def test_rolling_friction_stops_a_ball():
    floor()
    ball = cube("Ball", (0, 0, 0.5), role="DYNAMIC", collision_shape="SPHERE").springworks.body
    assign(ball, use_inertia=True, inertia=(0.1, 0.1, 0.1), rolling_friction=0.1)
    assign(ball, velocity=(0.5, 0, 0), angular_velocity=(0, 1, 0))
    braking = 0.1 * 9.81 / 0.5 / 1.4
    assert_allclose(path_of(ball.id_data, [13])[0, 0], 0.5**2 / 2 / braking, rtol=1e-3)


def test_static_friction_holds_only_while_it_is_switched_on():
    surface = {"friction": 0.2, "use_static_friction": True, "static_friction": 1}
    floor(**surface)
    box = cube("Box", (0, 0, 0.5), role="DYNAMIC", collision_shape="BOX", **surface)
    box.springworks.body.force = (5, 0, 0)
    assert abs(path_of(box, [7])[0, 0]) < 1e-6
    box.springworks.body.use_static_friction = False  # the pair then sticks up to √0.2
    assert_allclose(path_of(box, [7])[0, 0], (5 - 0.2 * 9.81) / 32, rtol=0.05)
