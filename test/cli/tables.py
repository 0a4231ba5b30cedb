import re
from pathlib import Path


def rows_without_stamps(path):
    """A track file's lines. A bag's stamps are a second later than its video's times."""
    return [re.sub(",[^,]*", "", line, count=1) for line in Path(path).read_text().splitlines()]
