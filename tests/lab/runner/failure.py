"""How a case fails, or is skipped."""


class Failure(Exception):
    """The reason, in one line."""


class Skipped(Exception):
    """The case needs something that the chosen releases lack. The reason, in one line."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Failure(reason)
