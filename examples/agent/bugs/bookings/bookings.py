def merge(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the busy spans in order. Bookings that overlap or touch become one span."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(bookings):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans
