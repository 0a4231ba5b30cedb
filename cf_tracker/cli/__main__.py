"""`python -m cf_tracker.cli`"""

import sys

from cf_tracker.cli import main

if __name__ == "__main__":
    sys.exit(main())
