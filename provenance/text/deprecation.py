from provenance.text.characters import language_of


def label_for(warning: str) -> str:
    """The word "Deprecated" in the page's own language, since it is stored and quoted with the page."""
    return "非推奨" if language_of(warning) == "ja" else "Deprecated"


def marked_heading(heading: str, warning: str) -> str:
    """The heading under which a deprecated passage is shown."""
    return f"{heading} ({label_for(warning)})"
