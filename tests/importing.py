"""Importing with the `ingest` and `refresh` commands, and reading what they print."""

import io
import json
import re
from dataclasses import dataclass

from django.conf import settings
from django.core.management import CommandError, call_command

from provenance.models import Embedding, Source
from tests.support import sha256

COUNTS = re.compile(
    r"^(\d+) new, (\d+) changed, (\d+) unchanged, (\d+) gone, (\d+) failed(?:, (\d+) skipped)?\.$", re.M
)


@dataclass
class Report:
    """`error` is what a command that ended with a failure said last."""

    text: str
    error: str
    new: int
    changed: int
    unchanged: int
    gone: int
    failed: int
    skipped: int

    @property
    def stored(self):
        return self.new + self.changed + self.unchanged

    @property
    def failures(self):
        return self.listed("Failed")

    @property
    def skips(self):
        return self.listed("Skipped")

    @property
    def omissions(self):
        return self.listed("Left out")

    def listed(self, label):
        """Where and why, from each line with this label."""
        return re.findall(rf"^{label}: (.*?): (.*)$", self.text, re.M)


def report_of(*arguments):
    output, error = io.StringIO(), ""
    try:
        call_command(*map(str, arguments), "--verbosity=2", stdout=output)
    except CommandError as failure:
        if not COUNTS.search(output.getvalue()):
            raise
        error = str(failure)
    return Report(output.getvalue(), error, *map(int, COUNTS.search(output.getvalue()).groups("0")))


def ingest(target, *flags, **options):
    """`base_url="…"` is `--base-url=…`. An option that is None is left out."""
    given = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value is not None]
    return report_of("ingest", target, *flags, *given)


def refresh():
    return report_of("refresh")


def embed():
    """`refresh` ends by embedding what has no vector. Gives how many passages that was."""
    before = set(Embedding.objects.values_list("pk", "model"))
    refresh()
    return len(set(Embedding.objects.values_list("pk", "model")) - before)


def file_of(url):
    """Each page has a file of its own, so that importing one withdraws no other."""
    (folder := settings.COUNTERFOIL_DATA_DIR / "pages").mkdir(exist_ok=True)
    return folder / f"{sha256(url)[:16]}.jsonl"


def import_rows(file, rows, **options):
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    report = ingest(file, **options)
    assert report.failures == []


def import_page(*, url, title, text, kind=None):
    import_rows(file_of(url), [{"url": url, "title": title, "text": text}], kind=kind)
    return Source.objects.select_related("current").get(key=url)
