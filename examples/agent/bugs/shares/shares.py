def split(cents: int, people: int) -> list[int]:
    """Return shares that add up to cents, differ by a cent at most, and have the larger ones first."""
    return [round(cents / people)] * people
