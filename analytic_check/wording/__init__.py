"""Numbers, names, formulas and subjects in words. A referee reads these, so they are trusted."""

from collections.abc import Mapping
from typing import Any

Statement = Mapping[str, Any]
