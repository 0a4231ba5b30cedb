"""The ROS 2 side: turns messages into pipeline calls and tracks into messages."""

import pkgutil

# In a source checkout, the generated `msg` and `srv` packages are in another folder of this name.
__path__ = pkgutil.extend_path(__path__, __name__)
