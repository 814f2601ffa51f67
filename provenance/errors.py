class Refused(Exception):
    """A request that cannot be carried out. The message names the cause and is safe to show to the caller."""
