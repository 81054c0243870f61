def page_count(items: int, per_page: int) -> int:
    """Return how many pages the items fill. An empty list still has one page."""
    return max(1, items // per_page)
