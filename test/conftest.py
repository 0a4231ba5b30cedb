from hypothesis import HealthCheck, settings

from cf_tracker_ros.isolation import isolate

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


def pytest_configure():
    isolate()
