from typing import Any

from django.core.management import CommandParser

from provenance.errors import Refused
from provenance.kinds import Audience
from provenance.management.base import CounterfoilCommand
from provenance.text.characters import storable
from receipts.api.keys import issue_key, revoke_keys
from receipts.models import ApiKey


class Command(CounterfoilCommand):
    help = "Adds, lists and revokes API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="prints a new key, once")
        add.add_argument("name")
        add.add_argument("--audience", choices=Audience.values, help="makes it a key for MCP alone")
        actions.add_parser("revoke", help="stops a key from working").add_argument("name")
        actions.add_parser("list", help="shows each key's name, start and last use")

    def handle(self, *args: Any, action: str, name: str = "", **options: Any) -> None:
        if action == "add":
            key, secret = issue_key(name, options["audience"] or "")
            self.log_change(None, key, ["name", "audience"])
            self.stdout.write(secret)
            self.stderr.write("Store this key now. It cannot be shown again.", style_func=str)
        elif action == "revoke":
            named = ApiKey.objects.filter(name=storable(name).strip())
            if not revoke_keys(named):
                raise Refused(f"No key in use is named {name!r}. `apikey list` shows the names.")
            self.log("Revoked", named.last())
            self.stdout.write(f"Revoked {name}.")
        else:
            self.stdout.write("\n".join(map(_describe, ApiKey.objects.all())) or "There are no keys.")


def _describe(key: ApiKey) -> str:
    use = f"last used {key.last_used_at:%Y-%m-%d}" if key.last_used_at else "never used"
    use += f"\tMCP, {key.audience}" if key.audience else ""
    return f"{key.name}\t{key.prefix}…\t{f'revoked {key.revoked_at:%Y-%m-%d}' if key.revoked_at else use}"
