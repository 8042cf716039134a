"""Writes the C++ blocks of Markdown pages as one source file, whose errors point back into the pages."""

import argparse
import re
from pathlib import Path

BLOCK = re.compile(r"^```cpp\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        line = text.count("\n", 0, match.start(1)) + 1
        block = f'#line {line} "{page}"\n{match[1]}'
        yield f"#if VGPU_HAVE_MPI\n{block}#endif\n" if "mpi::" in block else block


def nested(blocks):
    """Each block sees the names of those before it, and may declare them again."""
    return "".join("{\n" + INCLUDE.sub("", block) for block in blocks) + "}" * len(blocks) + "\n"


def includes_of(blocks):
    return "".join(f"{line}\n" for block in blocks for line in INCLUDE.findall(block))


def program(page):
    """The page's first block ends with `main`, and the others continue that function."""
    first, *others = blocks_of(page)
    return includes_of(others) + first.rstrip().removesuffix("}") + nested(others) + "}\n"


def fragments(pages):
    """Each block is the body of a function, which sees the names in context.hpp."""
    blocks = [block for page in pages for block in blocks_of(page)]
    functions = "".join(f"void block{number}() {nested([block])}" for number, block in enumerate(blocks))
    return f'#include "context.hpp"\n{includes_of(blocks)}namespace docs {{\n{functions}}}\n'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["program", "fragments"])
    parser.add_argument("source", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()
    source = program(*arguments.pages) if arguments.kind == "program" else fragments(arguments.pages)
    arguments.source.write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()
