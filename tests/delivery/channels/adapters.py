from django.conf import settings
from django.utils.module_loading import import_string


def adapter_of(channel):
    """The class that an account gets with `--channel`, wherever its module is."""
    return import_string(settings.COUNTERFOIL_CHANNELS[channel])
