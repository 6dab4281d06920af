"""Has Sphinx make a site of the README and the pages that it lists.

The pages are plain Markdown, so that they can be read without the site. What only Sphinx would
understand is added here, as they are read: the contents, and the two generated references.
"""

import re
import shutil
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent))
import c_reference

import voxpeak

TOP = Path(__file__).parents[2]

project = "voxpeak"
release = voxpeak.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
exclude_patterns = [".*", "build*", "site*"]

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
highlight_language = "none"
smartquotes = False  # they would turn --option into a dash
default_role = "code"  # docstrings quote code as Markdown does
autodoc_typehints = "none"
autodoc_class_signature = "separated"  # users make none of the classes themselves
autodoc_mock_imports = ["torch"]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"voxpeak {release}"
html_static_path = html_css_files = ["style.css"]
html_copy_source = html_show_copyright = html_show_sphinx = False


def contents(readme: str) -> str:
    """The sidebar has the groups and the pages of the README's manual, in its order."""
    text = ""
    for group, table in re.findall(r"^### (.*)\n\n((?:\|.*\n)+)", readme, re.MULTILINE):
        pages = re.findall(r"^\| \[(.*?)\]\((.*?)\.md\)", table, re.MULTILINE)
        entries = "".join(f"{title} <{page}>\n" for title, page in pages)
        text += f"\n```{{toctree}}\n:caption: {group}\n:hidden:\n\n{entries}```\n"
    return text


def python_reference() -> str:
    others = [name for name in ("open", *voxpeak.__all__) if name != "find_peaks"]
    lines = [".. autofunction:: voxpeak.find_peaks"]
    lines += [f".. autofunction:: voxpeak.{name}" for name in sorted(others) if name.islower()]
    lines += [".. autofunction:: voxpeak.torch.top_peaks"]
    for name in filter(str.istitle, others):
        lines += [f".. autoclass:: voxpeak.{name}", "   :members:", "   :exclude-members: __init__"]
    return "\n".join(["", "```{eval-rst}", *lines, "```", ""])


def complete_page(app: Any, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += contents(source[0])
    elif page == "docs/python-reference":
        source[0] += python_reference()
    elif page == "docs/c-reference":
        source[0] += c_reference.markdown(TOP / "include/voxpeak")


def add_index(app: Any, failure: Exception | None) -> None:
    if failure is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Any) -> None:
    app.connect("source-read", complete_page)
    app.connect("build-finished", add_index)
