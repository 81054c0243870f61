DEFAULTS = {"display": {"theme": "light", "font": "12"}, "mail": {"digest": "daily"}}


def with_defaults(own: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """Return the defaults with the user's own values over them, section by section."""
    merged = DEFAULTS
    for section, values in own.items():
        merged[section] = values
    return merged
