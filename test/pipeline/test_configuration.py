import re

import pytest

from cf_tracker import tracker_names
from cf_tracker.pipeline import Configuration


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("name", tracker_names())
def test_a_track_is_given_up_after_ten_seconds_unless_set(name, preset):
    values = {"tracker": name, "preset": preset}
    assert Configuration.from_values(values).tracker.give_up_after == 10
    assert Configuration.from_values({**values, "give_up_after": 3}).tracker.give_up_after == 3


@pytest.mark.parametrize(("given", "classes"), [([0, 2], ("0", "2")), ([""], ()), ([], ())])
def test_classes_are_read_as_yaml_gives_them(given, classes):
    settings = Configuration.from_values({"detection_classes": given}).pipeline
    assert settings.detection_classes == classes


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("tracker", "nope"),
        ("auto_start", True),
        ("detection_min_score", 50),
        ("detection_classes", "person"),
        ("give_up_after", -1.0),
        ("max_targets", 33),
        ("detection_size", [640]),
        ("initial_box", [1.0, 2.0, 3.0]),
    ],
)
def test_a_bad_value_is_quoted(name, value):
    with pytest.raises(ValueError, match=f"{name} .* not {re.escape(repr(value))}"):
        Configuration.from_values({name: value})
