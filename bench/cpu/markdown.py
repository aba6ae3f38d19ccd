"""Writes tables of results, and puts them in a page of the manual."""

import re
from pathlib import Path


def table(header: str, lines: list[list[str]]) -> str:
    """`header` names the columns, with a | between them."""
    cells = [header.split("|"), *lines]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells
    )


def format_ms(ms: float | None) -> str:
    return "" if ms is None else f"{ms:.0f}" if ms >= 100 else f"{ms:#.3g}"


def format_ratio(a: float | None, b: float | None = 1) -> str:
    return f"{a / b:.2f}" if a and b else ""


def _unpad(line: str) -> str:
    if not line.startswith("|"):
        return line
    return re.sub(r" -{3,} (?=\|)", "---", re.sub(" +", " ", line))


def replace_section(page: Path, section: str, parts: list[str]) -> None:
    """Tables lose their padding, which only helps in a terminal."""
    marked = rf"(?s)(<!-- {section}: .*? -->\n).*(<!-- end of {section} -->)"
    text = "\n".join(map(_unpad, "\n\n".join(parts).splitlines()))
    old = page.read_text()
    if not re.search(marked, old):
        raise ValueError(f"{page} has no place marked for the {section}")
    page.write_text(re.sub(marked, lambda m: f"{m[1]}{text}\n{m[2]}", old))
