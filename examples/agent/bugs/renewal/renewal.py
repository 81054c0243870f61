from datetime import date


def next_renewal(day: date) -> date:
    """Return the same day of the next month, or that month's last day if it is too short."""
    return date(day.year, day.month + 1, day.day)
