"""The `counterfoil` console script, which `manage.py` shares."""

import io
import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from provenance.version import VERSION


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would answer with its own
        return print(VERSION)
    _use_utf_8()
    try:
        import_module(os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings"))
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database could not be used: {error}")


def _use_utf_8() -> None:
    # Under an ASCII locale, Python has already misread the arguments, and would misread file names too.
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONUTF8": "1"})
    # A terminal keeps its own encoding. Files and pipes get UTF-8, which JSON requires.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
