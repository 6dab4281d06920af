"""Turns the C headers into Markdown with Sphinx's directives.

The headers have plain comments, and are laid out alike: a paragraph is a comment and the
declarations that it describes, and a comment with none serves all that follows it. That is all the
parsing there is. Sphinx parses each declaration itself, and warns of one that was cut wrongly.
"""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

COMMENT = re.compile(r"/\*(.*?)\*/\n?", re.DOTALL)
# The kinds of declaration, and the part of each that Sphinx takes as its signature.
DECLARATIONS = {
    "function": r"^VXP_(?:API|INLINE) ([^(]*\([^)]*\))",
    "type": r"^typedef (?:(?:struct|enum) (\w+)|([^(]*\([^)]*\)))",
    "macro": r"^#define (\w+(?:\(.*?\))?)",
}
# Guards, the macros that serve the headers themselves, and C++, which has its guide in toolkit.md.
LEFT_OUT = re.compile(
    r"^/\* The macros from here to VXP_INLINE.*?^#define VXP_INLINE.*?$"
    r"|^#if defined\(__cplusplus\).*"
    r"|^(?:#ifndef|#define VOXPEAK_|#include|#endif|VXP_\w+_DECLS|/\* clang-format).*?\n",
    re.DOTALL | re.MULTILINE,
)


def prose(comment: str) -> str:
    """Indented lines are code. The rest is text, in which only backticks mean anything."""
    paragraphs = []
    for paragraph in re.sub(r"^ (?:\*(?: |$))?", "", comment, flags=re.MULTILINE).split("\n\n"):
        if paragraph.startswith("  "):
            paragraphs.append(f"```\n{textwrap.dedent(paragraph).rstrip()}\n```")
            continue
        words = re.split(r"(`.*?`|\b(?:vxp|VXP)_\w+(?:\(\))?)", " ".join(paragraph.split()))
        words[::2] = [re.sub(r"[*_<\[$]", r"\\\g<0>", text) for text in words[::2]]
        words[1::2] = [f"`{code.strip('`')}`" for code in words[1::2]]
        paragraphs.append("".join(words))
    return "\n\n".join(paragraphs)


def paragraphs_of(header: str) -> Iterator[tuple[str, str]]:
    """Each comment with its code. A blank line within braces is followed by an indented one."""
    for paragraph in re.split(r"\n\n+(?=\S)", LEFT_OUT.sub("", header).strip()):
        comment = COMMENT.match(paragraph)
        yield (comment[1], paragraph[comment.end() :]) if comment else ("", paragraph)


def entry(comment: str, code: str) -> str:
    for kind, pattern in DECLARATIONS.items():
        found = re.finditer(pattern, code, re.MULTILINE)
        if signatures := [" ".join(match[match.lastindex or 0].split()) for match in found]:
            # The members of a struct or an enum, and a macro's value, are best shown as written.
            listing = (
                f"```c\n{code}\n```" if kind == "macro" or (kind == "type" and "{" in code) else ""
            )
            body = f"{prose(comment)}\n\n{listing}"
            *bare, last = (f"````{{c:{kind}}} {signature}\n" for signature in signatures)
            return "".join(f"{start}````\n" for start in bare) + f"{last}\n{body}\n````"
    return prose(comment) + (f"\n\n```c\n{code}\n```" if code else "")


def markdown(folder: Path) -> str:
    parts = []
    for header in sorted(folder.glob("*.h")):
        parts.append(f"## {header.name}")
        parts += [entry(*paragraph) for paragraph in paragraphs_of(header.read_text("utf-8"))]
    return "\n" + "\n\n".join(parts) + "\n"
