"""Runs a subcommand and turns a mistake into one line."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from cf_tracker.cli.arguments import parse_arguments
from cf_tracker.host.threads import limit_blas_threads


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0, 1 for a regression or clips that were not scored, 2 for a mistake."""
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    # These are read when the libraries load. Work on another thread would escape the timing,
    # and the decoders' own logs would bury our message.
    limit_blas_threads(override=True)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name need not be UTF-8.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Otherwise Python spends 0.3 s on collecting Numba's objects as it exits.
    atexit.register(gc.freeze)
    # As for Ctrl-C, so that scratch files and workers are cleared away.
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(importlib.import_module(arguments.module).run(arguments))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except ModuleNotFoundError as error:
        print(f"cf-tracker: error: {error}; see docs/install.md", file=sys.stderr)
        return 2
    except (ValueError, OSError, ImportError) as error:
        print("cf-tracker: error:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("cf-tracker: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
