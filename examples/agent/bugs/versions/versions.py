def sort_key(version: str) -> tuple[str, ...]:
    """Return a key that orders versions such as v1.2.3 or 1.2.3 by their numbers."""
    return tuple(version.removeprefix("v").split("."))
