"""Keeps the ROS traffic of demos and tests on this machine, and away from other nodes on it."""

from __future__ import annotations

import os
import random
import socket

_DOMAINS = range(1, 102)
_reservations: list[socket.socket] = []


def isolate(domain: int | None = None) -> int:
    """Confine this process and its later children to localhost and `domain`, or a free one."""
    if domain is None:
        domain = _reserve_domain()
    for name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS"):
        os.environ.pop(name, None)
    os.environ["ROS_DOMAIN_ID"] = str(domain)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    return domain


def _reserve_domain() -> int:
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        # A domain's first DDS participant holds this UDP port. The TCP port of the same number,
        # held until we exit, tells other callers that the domain is taken.
        address = ("127.0.0.1", 7410 + 250 * domain)
        reservation = socket.socket(type=socket.SOCK_STREAM)
        try:
            reservation.bind(address)
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind(address)
        except OSError:
            reservation.close()
        else:
            _reservations.append(reservation)
            return domain
    raise OSError(f"every ROS domain from {_DOMAINS[0]} to {_DOMAINS[-1]} is in use")
