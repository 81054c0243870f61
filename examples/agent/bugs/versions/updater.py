from versions import sort_key


def latest(released: list[str]) -> str:
    """Return the highest version."""
    return max(released, key=sort_key)
