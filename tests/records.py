"""What each release offered, as `released/` records it."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"


def recorded(record, part, argument):
    """Runs a test on each entry of that part, in every release's record."""
    entries = [
        pytest.param(key, value, id=f"{path.stem}: {key}")
        for path in sorted(HERE.glob(f"released/{record}*.json"))
        for key, value in json.loads(path.read_text())[part].items()
    ]
    return pytest.mark.parametrize((argument, "released"), entries)
