import json
from pathlib import Path

import pytest
import yaml
from ament_index_python import get_package_share_path

from cf_tracker import tracker_names
from cf_tracker.bridges.messages import ENDED_CODE, STATE_CODES
from cf_tracker.control.settings import FollowSettings
from cf_tracker.pipeline import Configuration
from cf_tracker.pipeline.configuration import overridden
from cf_tracker_ros.msg import TrackStatus
from cf_tracker_ros.reference import with_current_tables
from cf_tracker_ros.tracker.settings import NodeSettings

ROOT = Path(__file__).parents[2]
OUR_FILES = sorted(set(ROOT.glob("config/*.yaml")) - {ROOT / "config/mavros.yaml"})

# Of vision_msgs 4.1.1. A hash covers every nested type too.
UPSTREAM_HASHES = {
    "Detection2D": "0d12b69df5c593b3455b7346fac8205437a7d4bcb09b9e0e0b2dde787ded38ea",
    "Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
}


def names_in(configuration):
    groups = (NodeSettings, configuration.pipeline, configuration.tracker)
    return [name for group in groups for name in group.declarations()]


def sections_in(path):
    return {
        node: body["ros__parameters"] for node, body in yaml.safe_load(path.read_text()).items()
    }


@pytest.mark.parametrize("name", UPSTREAM_HASHES)
def test_vision_msgs_has_upstreams_wire_format(name):
    description = get_package_share_path("vision_msgs") / f"msg/{name}.json"
    if not description.exists():
        pytest.skip("this ROS has no type hashes")
    hashes = json.loads(description.read_text())["type_hashes"]
    assert {
        "type_name": f"vision_msgs/msg/{name}",
        "hash_string": f"RIHS01_{UPSTREAM_HASHES[name]}",
    } in hashes


def test_the_pipeline_uses_the_messages_state_codes():
    assert all(getattr(TrackStatus, state.name) == code for state, code in STATE_CODES.items())
    assert TrackStatus.ENDED == ENDED_CODE


@pytest.mark.parametrize("name", ["docs/node.md", "docs/following.md"])
def test_the_parameter_reference_is_current(name):
    page = (ROOT / name).read_text("utf-8")
    advice = f"run scripts/env python -m cf_tracker_ros.reference {name}"
    assert page == with_current_tables(page), advice


@pytest.mark.parametrize("tracker", tracker_names())
def test_no_two_settings_share_a_parameter_name(tracker):
    names = names_in(Configuration.from_values({"tracker": tracker}))
    assert len(names) == len(set(names))


@pytest.mark.parametrize("path", OUR_FILES, ids=lambda path: path.name)
def test_a_shipped_file_sets_only_real_parameters(path):
    for node, values in sections_in(path).items():
        if node.endswith("follow_node"):
            names = overridden(FollowSettings(), values).declarations()
        else:
            names = names_in(Configuration.from_values(values))
        assert set(values) <= {*names, "use_sim_time"}


def test_the_file_of_defaults_holds_the_defaults():
    (values,) = sections_in(ROOT / "config/tracker.yaml").values()
    assert overridden(NodeSettings(), values) == NodeSettings()
    assert Configuration.from_values(values) == Configuration.from_values({})
