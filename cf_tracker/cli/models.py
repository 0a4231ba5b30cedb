"""`cf-tracker models fetch`"""

from __future__ import annotations

import argparse

from cf_tracker.networks import nano_files


def run(arguments: argparse.Namespace) -> int:
    folder = nano_files.model_folder(arguments.models)
    for name in nano_files.SHA256:
        new = nano_files.fetch(name, arguments.models, arguments.source or nano_files.UPSTREAM)
        print(f"{folder / name}: {'downloaded' if new else 'already there'}, SHA-256 checked")
    return 0
