"""How a case fails."""


class Failure(Exception):
    """The reason, in one line."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Failure(reason)
