import secrets
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command

from config.demo import sample_product
from config.demo.embedding_progress import watch_embedding
from config.demo.own_docs import load_own_docs
from config.demo.public_replies import show_public_replies
from config.http.serving import serve
from delivery.desk.audit import NEW_PASSWORD
from provenance.errors import Refused
from provenance.ingest.terminal import report
from provenance.management.base import CounterfoilCommand
from receipts.llm import drafting_server

USERNAME = "demo"


class Command(CounterfoilCommand):
    help = "Sets up, loads a sample or your own docs, prints a staff login, and serves."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--docs", metavar="PATH_OR_URL", help="your documentation, loaded as official")
        parser.add_argument("--base-url", default="", metavar="URL", help="where those files are published")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")

    def handle(self, *args: Any, docs: str | None, base_url: str, port: int, **options: Any) -> None:
        if docs == "" or (base_url and not docs):
            raise Refused("Give the path or URL of your documentation with --docs.")
        call_command("migrate", verbosity=0)
        if docs:
            self.stdout.write(report(load_own_docs(docs, base_url)))
            sample_product.remove_sample()
        else:
            sample_product.load_sample()
            settings.COUNTERFOIL_CHAT_NAME = settings.COUNTERFOIL_CHAT_NAME or sample_product.NAME
            self.stdout.write(f"Loaded the sample: {sample_product.NAME}, a made-up file sharing service.")
            try:
                show_public_replies()
            except Refused as refusal:  # staff may have stopped the sample's account; the chat still works
                self.stderr.write(f"The sample's public replies were left out. {refusal}")
        self.log("Content added.")
        address = f"http://127.0.0.1:{port}" if port else ""
        self._say(
            f"\n  Chat:        {address}/"
            f"\n  Staff desk:  {address}/admin/"
            f"\n  Username:    {USERNAME}"
            f"\n  Password:    {self._new_staff_password()}"
            f"\n  Data folder: {settings.COUNTERFOIL_DATA_DIR}\n\n"
        )
        if not drafting_server():
            self._say(
                f"Answers are quotations until you connect a language model: {address}/admin/model/\n\n"
            )
        watch_embedding(self._say)
        serve(port)

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()

    def _new_staff_password(self) -> str:
        """Only its hash is stored, so each run has to make a new one."""
        password, powers = secrets.token_hex(10), {"is_staff": True, "is_superuser": True}
        user, _ = User.objects.get_or_create(username=USERNAME, defaults=powers)
        user.set_password(password)
        user.save(update_fields=["password"])
        self.log(NEW_PASSWORD, user)
        return password
