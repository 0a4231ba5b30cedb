import math
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.recordings.parameter_file import read_parameters


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("parameters") / "params.yaml"

    def from_text(text, node=""):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_parameters(path, node)

    return from_text


def section(name, values="a: 1"):
    return f"{name}:\n  ros__parameters:\n    {values}\n"


def test_the_shipped_defaults_are_read():
    node, values = read_parameters(Path(__file__).parents[2] / "config/tracker.yaml")
    assert (node, values["auto_start"]) == ("/cf_tracker", "once")


@pytest.mark.parametrize(
    ("name", "node"),
    [
        ("/**", "/cf_tracker"),
        ("/*", "/cf_tracker"),
        ("cf_tracker", "/cf_tracker"),
        ("/**/cf_tracker", "/cf_tracker"),
        ("/drone/cf_tracker", "/drone/cf_tracker"),
        ("/drone/**", "/drone/cf_tracker"),
    ],
)
def test_the_trackers_section_is_found_among_others(read, name, node):
    assert read(section("/camera", "a: 2") + section(name)) == (node, {"a": 1})


def test_a_choice_between_nodes_is_the_users(read):
    text = section("/left/cf_tracker") + section("/right/cf_tracker", "a: 2")
    with pytest.raises(ValueError, match="--node /left/cf_tracker or /right/cf_tracker"):
        read(text)
    assert read(text, "/right/cf_tracker")[1] == {"a": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(read, encoding):
    text = section("/**", "a: [Fußgänger, '0']").replace("\n", "\r\n")
    assert read(text.encode(encoding))[1] == {"a": ["Fußgänger", "0"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no ros__parameters"),
        ("tracker: dsst\n", "line 1: expected NODE: ros__parameters"),
        ("ros__parameters:\n  tracker: dsst\n", "line 2: expected NODE"),
        ("/**:\n\tros__parameters: 1\n", "line 2"),
        (section("/**", "a:"), "line 3: a value is missing"),
        (section("/**", "a: &x 1\n    b: *x"), "aliases"),
        (section("follower"), "only for /follower"),
        ("#" * 2**21, "limit of 1 MB"),
    ],
    ids=range(8),
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


scalars = st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text("abc :#,")


@given(st.dictionaries(st.text("abc_", min_size=1), scalars | st.lists(scalars), min_size=1))
def test_dumped_values_come_back(read, values):
    assert read(yaml.safe_dump({"/**": {"ros__parameters": values}}))[1] == values


def test_numbers_are_typed_as_ros_types_them(read):
    values = read(section("/**", "{a: 1e-3, b: .inf, c: '2', d: 010}"))[1]
    assert values == {"a": 0.001, "b": math.inf, "c": "2", "d": 8}
