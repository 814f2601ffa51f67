"""Whether text can be told from its background."""

Colour = tuple[int, ...]  # red, green and blue, each out of 255

WHITE: Colour = (255, 255, 255)
LEAST_CONTRAST = 40


def from_hex(digits: str) -> Colour | None:
    try:
        return tuple(bytes.fromhex(digits)) if len(digits) == 6 else None
    except ValueError:
        return None


def contrast(one: Colour, other: Colour) -> int:
    return max(abs(own - behind) for own, behind in zip(one, other, strict=True))


def blends_in(text: Colour | None, background: Colour | None) -> bool:
    """None stands for a colour that is not known, such as a picture's."""
    return text is not None and background is not None and contrast(text, background) < LEAST_CONTRAST
