"""`cf-tracker models fetch`"""

from __future__ import annotations

import argparse

from cf_tracker.networks import nano_files
from cf_tracker.networks.downloads import WebFolder


def run(arguments: argparse.Namespace) -> int:
    source = WebFolder(arguments.source or nano_files.UPSTREAM)
    for file in (nano_files.BACKBONE, nano_files.HEAD):
        try:
            path, outcome = file.find(arguments.models)[0], "already there"
        except ValueError:
            path, outcome = file.keep(file.download(source), arguments.models), "downloaded"
        print(f"{path}: {outcome}, SHA-256 checked")
    return 0
