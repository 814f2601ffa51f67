"""Puts compiled translations, which git does not hold, into every build."""

import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TranslationsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        runpy.run_path(str(Path(self.root, "scripts", "translations.py")), run_name="__main__")
