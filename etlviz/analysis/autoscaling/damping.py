"""The scale-down window that both Kubernetes and Flink have."""

from collections import deque


class RecentMost:
    """The highest value of the last `window` seconds."""

    def __init__(self, window: float, first: int) -> None:
        self._window, self._falling = window, deque([(0.0, first)])

    def add(self, now: float, value: int) -> int:
        falling = self._falling
        while falling and falling[-1][1] <= value:
            falling.pop()
        while falling and falling[0][0] <= now - self._window:
            falling.popleft()
        falling.append((now, value))
        return falling[0][1]

    def damp(self, now: float, wanted: int, current: int) -> int:
        """Up at once, but down only to the most that was wanted lately."""
        return max(wanted, min(self.add(now, wanted), current))
