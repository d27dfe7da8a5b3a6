"""The templates. Everything that goes into one is escaped, unless it is Markup."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from analytic_check.report.markup import plain_title, typeset_title
from analytic_check.report.statuses import ARROWS, LOOKS

# XML forbids these, and a file name can bring lone surrogates, which UTF-8 forbids.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_TEMPLATES = Environment(
    loader=PackageLoader("analytic_check.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(looks=LOOKS, arrow_looks=ARROWS)
_TEMPLATES.filters.update(heading=typeset_title, plain=plain_title)


def render(template: str, **values: Any) -> str:
    return _UNWRITABLE.sub("\ufffd", _TEMPLATES.get_template(template).render(values))
