import re

UNITS = {"h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}


def milliseconds(text: str) -> int:
    """Return the length of a duration such as 1h30m or 2s500ms."""
    return sum(int(number) * UNITS[unit] for number, unit in re.findall(r"(\d+)(h|m|s|ms)", text))
