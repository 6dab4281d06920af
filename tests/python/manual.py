"""The manual's blocks of code, and the programs that they make."""

import re
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).parents[2]
README = TOP / "README.md"
PAGES = [README, *sorted(TOP.glob("docs/*.md"))]


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    code: str


def blocks_of(page):
    text = page.read_text("utf-8")
    for match in re.finditer(r"^ *```(.*)\n((?:.*\n)*?) *```$", text, re.MULTILINE):
        yield Block(page, text.count("\n", 0, match.start(2)) + 1, *match.groups())


BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def is_whole_program(block):
    return "int main(" in block.code


def examples(*languages, page=None):
    return [
        block
        for block in BLOCKS
        if block.language in languages
        and page in (None, block.page)
        and not is_whole_program(block)
    ]


def pages_with(*languages):
    return list(dict.fromkeys(block.page for block in examples(*languages)))


def commands_of(page):
    """Each line that calls voxpeak, in a block of shell or after a prompt."""
    commands = []
    for block in examples("sh", "", page=page):
        prompt = r"(?:\$ )?" if block.language == "sh" else r"\$ "
        lines = block.code.replace("\\\n", "")
        commands += re.findall(rf"^ *{prompt}((?:\w+=\S* )*voxpeak .*)", lines, re.MULTILINE)
    return commands


def _split(block):
    """A paragraph that defines something goes at file scope, and the rest are statements."""
    definitions, statements = [], []
    part, line = statements, block.line
    for paragraph in block.code.split("\n\n"):
        if not paragraph.startswith(" "):
            defines = re.match(r"/\*|#|static|typedef|template|__global__|__constant__", paragraph)
            part = definitions if defines else statements
        part.append(f'#line {line} "{block.page.name}"\n{paragraph}\n')
        line += paragraph.count("\n") + 2
    return "".join(definitions), "".join(statements)


def program_of(pages, languages):
    """Runs the fragments of the page that its argument names. Each sees those before it."""
    outside, inside = '#include "manual.h"\n', ""
    for page in pages:
        parts = [_split(block) for block in examples(*languages, page=page)]
        outside += "".join(definitions for definitions, _ in parts)
        scopes = "".join("{\n" + statements for _, statements in parts) + "}" * len(parts)
        inside += (
            f'if (strcmp(argv[argc - 1], "{page.name}") == 0) {{ {scopes} return end_page(); }}\n'
        )
    return f"{outside}int main(int argc, char **argv)\n{{\nbegin_page();\n{inside}return 1;\n}}\n"
