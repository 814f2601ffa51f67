from receipts.validation import MAX_DRAFT, checked_text


def typed_reply(text: str, *, name: str = "reply") -> str:
    """What staff typed into a form, whose line ends a browser sends as CR LF."""
    return checked_text(text.replace("\r\n", "\n").strip(), name=name, limit=MAX_DRAFT)
