from argparse import ArgumentParser
from typing import Any

from delivery.accounts import account_named
from delivery.ledger.listing import COMMAND_LINE, as_json, as_line
from delivery.models.attempts import State
from delivery.public.replies import finish, prepare_again, start_reply, text_to_post
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand):
    help = "Prepares, checks and, in auto mode, sends one public reply."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL", help="the article or post to reply to")
        parser.add_argument("--account", required=True, metavar="NAME")
        parser.add_argument("--purpose", default="", metavar="P", help="default: the account's")
        parser.add_argument("--text", help="your own reply, in place of a draft")
        parser.add_argument("--again", action="store_true", help="prepare a held reply again")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, url: str, account: str, **options: Any) -> None:
        request = {"actor": COMMAND_LINE, "purpose": options["purpose"], "text": options["text"]}
        attempt, is_ours = start_reply(account_named(account), url, **request)
        if not is_ours and options["again"] and attempt.state == State.HELD:
            prepare_again(attempt, **request)
            is_ours = True
        if not is_ours:
            self.stderr.write(f"Delivery #{attempt.pk} already holds this target.", style_func=str)
        attempt = finish(attempt, wait=is_ours)
        text = text_to_post(attempt)
        if options["json"]:
            self.write_json(as_json(attempt) | ({"text": text} if text else {}))
            return
        self.stdout.write(as_line(attempt))
        if text:
            self.stdout.write(f"\nUnless you already have, post this once at {attempt.target_url}\n\n{text}")
        elif attempt.state == State.HELD and attempt.text and not attempt.account.traits.manual:
            self.stdout.write(f"\n{attempt.text}")
