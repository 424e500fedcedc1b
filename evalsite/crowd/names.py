"""The pseudonyms of those who take part."""


def pseudonym(number: int, simulated: bool) -> str:
    return f"{'simulated-' if simulated else 'w'}{number:04}"
