"""Writes Terraform's language."""


def block(head: str, *lines: str) -> str:
    """An empty line is left out."""
    body = "".join(f"  {part}\n" for line in lines for part in line.splitlines() if part)
    return f"{head} {{\n{body}}}\n\n"


def resource(type: str, label: str, *lines: str) -> str:
    return block(f'resource "{type}" "{label}"', *lines)


def joined(prefix: str, expression: str) -> str:
    """A string of the prefix, and then the expression's value."""
    is_literal = expression.startswith('"')
    return f'"{prefix}{expression[1:]}' if is_literal else f'"{prefix}${{{expression}}}"'
