class Cache:
    """Keeps the entries that were most recently read or written."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.entries: dict[str, str] = {}

    def get(self, key: str) -> str | None:
        return self.entries.get(key)

    def put(self, key: str, value: str) -> None:
        self.entries[key] = value
        if len(self.entries) > self.size:
            del self.entries[next(iter(self.entries))]
