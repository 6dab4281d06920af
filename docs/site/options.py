"""Fills in the tables of docs/options.md from the Python package's signatures and docstrings.

The result is kept in the repository, so that the page can be read without the site. A test fails
when it is out of date.
"""

import inspect
import re
from pathlib import Path

import voxpeak

PAGE = Path(__file__).parents[1] / "options.md"


def described() -> dict[str, tuple[str, str]]:
    """The default and the meaning of each option."""
    options = {}
    for function in (voxpeak.open, voxpeak.find_peaks):
        docstring = inspect.getdoc(function) or ""
        meanings = dict(re.findall(r"^    (\w+): (.*(?:\n        .*)*)", docstring, re.MULTILINE))
        for name, parameter in inspect.signature(function).parameters.items():
            if parameter.kind == parameter.KEYWORD_ONLY:
                default = repr(parameter.default).replace("'", '"')
                options[name] = f"`{default}`", " ".join(meanings[name].split())
    return options


def filled(page: str) -> str:
    options = described()

    def row(match: re.Match[str]) -> str:
        return f"{match[1]} {' | '.join(options[match[2]])} |"

    return re.sub(r"^(\| `(\w+)` \|[^|]*\|).*", row, page, flags=re.MULTILINE)


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text("utf-8")), "utf-8")
