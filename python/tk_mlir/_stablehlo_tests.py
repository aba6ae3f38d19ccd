"""Makes StableHLO's own test files readable for jaxlib."""

import re

_TYPE = r"tensor<(?:[^<>]|<[^<>]*>)*>"
_SETTINGS = r"(?:\s*,\s*\w+\s*=\s*[-+.\w]+(?:\s*:\s*f64)?|\s*\{[^{}]*\})*"
_CHECK = re.compile(
    rf"""check\.(?P<name>expect_(?:almost_eq|close|eq))(?:_const)?
    \s+ (?P<actual>%[^\s,]+) \s*,\s*
    (?: (?P<expected>%[^\s,:]+) | (?P<constant>dense<(?:[^>/]|//.*\n)*>) )
    (?P<before>{_SETTINGS}) \s*:\s* (?P<type>{_TYPE}) (?:\s*,\s*{_TYPE})?
    (?P<after>{_SETTINGS})""",
    re.VERBOSE,
)
_SETTING = re.compile(r"\w+\s*=\s*[-+.\w]+")
_SEPARATOR = re.compile(r"^// -----$", re.MULTILINE)


def respell_checks(text: str) -> str:
    """Writes each op of the `check` dialect as a custom call, on as many lines."""

    def respell(match: re.Match[str]) -> str:
        expected, tensor, ops = match["expected"], match["type"], ""
        if not expected:
            expected = f"%check.{match.start()}"
            ops = f"{expected} = stablehlo.constant {match['constant']} : {tensor} "
        settings = _SETTING.findall(match["before"] + match["after"])
        ops += (
            f"stablehlo.custom_call @check.{match['name']}"
            f"({match['actual']}, {expected}) "
            f"{{{', '.join(['has_side_effect = true', *settings])}}} "
            f": ({tensor}, {tensor}) -> ()"
        )
        return ops + "\n" * (match[0].count("\n") - ops.count("\n"))

    return _CHECK.sub(respell, text)


def keep_part(text: str, function: str) -> str:
    """Blanks all parts between `// -----` but the first that defines `function`."""
    definition = re.compile(rf"func\.func\s+(?:\w+\s+)?@{re.escape(function)}\s*\(")
    start = 0
    for part in _SEPARATOR.split(text):
        if definition.search(part):
            return "\n" * start + part
        start += part.count("\n")
    return text
