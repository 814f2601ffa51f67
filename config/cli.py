"""The `counterfoil` console script, which `manage.py` shares."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    try:
        import_module(os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings"))
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
