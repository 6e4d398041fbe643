"""The source of every random decision.

A decision is a number, and 0 always selects the simplest alternative. Any list of numbers makes a
valid case, so a case shrinks by lowering and dropping them, with no knowledge of ops.
"""


class Choices:
    """Replays `given`, and goes on with `random`, or without one, with zeros."""

    def __init__(self, given=(), random=None):
        self._given = iter(given)
        self._random = random
        self.made = []

    def _decide(self, count, draw):
        number = next(self._given, None)
        if number is None:
            number = int(draw(self._random.random())) if self._random else 0
        self.made.append(min(number, count - 1))
        return self.made[-1]

    def between(self, low, high):
        count = high - low + 1
        return low + self._decide(count, lambda fraction: fraction * count)

    def small(self, low, high):
        """Like `between`, but half of the results are in the lowest eighth."""
        count = high - low + 1
        return low + self._decide(count, lambda fraction: fraction**3 * count)

    def chance(self, probability):
        return bool(self._decide(2, lambda fraction: fraction < probability))

    def one_of(self, alternatives):
        return alternatives[self.between(0, len(alternatives) - 1)]

    def permutation(self, items):
        left = list(items)
        return [left.pop(self.between(0, len(left) - 1)) for _ in items]
