import pytest
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=10,
    phases=[Phase.explicit, Phase.generate],  # shrinking a whole simulation takes minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["numpy", "numba"])
def each_backend(request, monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", request.param)
    return request.param
