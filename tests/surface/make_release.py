"""Uses a checkout of a release as its users would, and keeps what it stored for the upgrade tests.

    python -m tests.surface.make_release COMMIT CHECKOUT [URL_OF_AN_EMPTY_POSTGRESQL_DATABASE]

The archive holds the data folder, and `seen.json`: what the release itself showed of those records.
`COMMIT-names.txt` lists the commands, routes, settings and Python names that its manual shows,
with those names' arguments and enum values.
"""

import json
import re
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from delivery.channels.testing.faults import Fault
from tests.fakes.qiita import TOKEN, FakeQiita
from tests.surface.install import Install

RELEASES = Path(__file__).parent / "releases"
COMMITS = ["6a3ed22", "1f84a55"]
STAFF = {"username": "staff", "password": "a password for tests"}
ANSWERED = {
    "What is the maximum file size on the Pup plan?": "2 GB",
    "Pupプランのファイルサイズの上限は？": "2GB",
    "When does an invitation expire?": "7 days",
    "招待の有効期限は何日間ですか？": "7日間",
}
RULED_ON = "How long do deleted files stay in the trash?"
UNRULED = "削除したファイルはゴミ箱に何日間保管されますか？"
FAQ = {
    "Is there a fax gateway?": "Otterfile has no fax gateway.",
    "電話窓口はありますか？": "電話窓口はありません。",
}

# What staff do in the desk, through the release's own functions.
STAFF_WORK = f"""
import datetime
from django.contrib.auth.models import User
from delivery.chat.staff import reply
from delivery.models import Handoff
from receipts.faqs import approve_faq
from receipts.models import ConflictRecord, Faq, Purpose
try:
    from receipts.policy.rulings import rule_on
except ImportError:
    from receipts.rulings import rule_on

staff = User.objects.create_superuser(**{STAFF!r})
for question, answer in {FAQ!r}.items():
    faq = Faq.objects.create(question=question, answer=answer, review_on=datetime.date(2999, 1, 1))
    faq.purposes.set(Purpose.objects.all())
    approve_faq(faq, by=staff)
conflict = ConflictRecord.objects.filter(first__url__contains="/en/").first()
rule_on(conflict, "first" if "30" in conflict.first_claim["value"] else "second", by=staff, note="It is 30.")
reply(Handoff.objects.get().conversation, "It does not. 担当者が確認しました。", by=staff)
"""


def use(install, checkout):
    install.run("trust", "docs.otterfile.example", "--kind", "official")
    for site in ("docs", "forum"):
        pages = Path(checkout, "config/demo/sample", site)
        install.run("ingest", pages, "--base-url", f"https://{site}.otterfile.example/")
    key = install.run("apikey", "add", "a bot").strip()
    decisions = install.ask(*ANSWERED, RULED_ON, UNRULED)
    reply_in_public(install)
    with install.serving() as site:
        visitors = [site.api("POST", "conversations/") for _ in range(2)]
        site.say(visitors[0], "Can I resume an interrupted upload?")
        site.say(visitors[0], "Does it integrate with a mainframe?")
        site.say(visitors[1], "中断したアップロードは再開できますか？")
        install.run("shell", "--command", STAFF_WORK)
        seen = {
            "key": key,
            "receipts": [site.api("GET", f"receipts/{each['receipt']['id']}/", key) for each in decisions],
            "conversations": [{"visitor": each, "transcript": site.transcript(each)} for each in visitors],
        }
    install.run("vault", "export")
    trail = install.run("export", "receipts", "--format", "jsonl").splitlines()
    return seen | {"ledger": install.json("ledger"), "trail": [json.loads(line) for line in trail]}


def reply_in_public(install):
    with FakeQiita() as qiita:
        options = ["--base-url", qiita.url, "--mode", "auto", "--set", f"token={TOKEN}"]
        install.run("account", "add", "blog", "--channel", "qiita", *options)
        for question, faults in [
            ("When does an invitation expire?", []),
            ("What is the maximum file size on the Pup plan?", [Fault.REFUSED]),
            ("Does it integrate with a mainframe?", []),
            ("招待の有効期限は何日間ですか？", [Fault.NOT_STORED]),
        ]:
            qiita.fail_next(*faults)
            article = qiita.add_item(body=question, title=question)
            install.run("reply", article["url"], "--account", "blog", "--purpose", "product_spec")


def names_in(install, *, own_only=False):
    command = f"import list_names; list_names.main({own_only})"
    return set(install.run("shell", "--no-imports", "--command", command).splitlines())


def documented_names(install, checkout):
    settings = next(Path(checkout, "docs").rglob("settings.md")).read_text()
    variables = re.findall(r"(?m)^\| `([A-Z_]+)`", settings)
    manual = "\n".join(page.read_text() for page in Path(checkout, "docs").rglob("*.md"))
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", manual))))
    whole_modules = re.findall(r"`([\w.]+)` \| All that it defines", manual)

    def is_shown(name):
        module, _, inner = re.split("[(=]", name)[0].partition(
            ":"
        )  # arguments and values go with their owner
        return not inner or module in whole_modules or shown >= set(inner.split("."))

    return {*filter(is_shown, names_in(install, own_only=True)), *(f"${name}" for name in variables)}


def dump(folder, database_url):
    if database_url:
        command = ["pg_dump", "--no-owner", "--no-privileges", "--inserts", database_url]
        script = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        (folder / "database.sql").write_text(re.sub(r"(?m)^\\(un)?restrict .*", "", script))  # psql's own
        return "database.sql"
    with closing(sqlite3.connect(folder / "counterfoil.sqlite3")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return "counterfoil.sqlite3"


def main(commit, checkout, database_url=""):
    with tempfile.TemporaryDirectory(prefix="counterfoil-release-") as name:
        folder = Path(name)
        install = Install(folder, checkout, DATABASE_URL=database_url)
        seen = use(install, checkout)
        names = sorted(documented_names(install, checkout))
        (RELEASES / f"{commit}-names.txt").write_text("\n".join(names) + "\n")
        (folder / "seen.json").write_text(json.dumps(seen, ensure_ascii=False, indent=1))
        vendor = "postgresql" if database_url else "sqlite"
        with tarfile.open(RELEASES / f"{commit}-{vendor}.tar.xz", "w:xz") as archive:
            for member in (dump(folder, database_url), "secret_key", "seen.json", "vault"):
                archive.add(folder / member, member)


if __name__ == "__main__":
    main(*sys.argv[1:])
