"""The public channels in `benchmarks.duplicates`. Each reply goes the way of `reply --text`."""

from typing import Any

from delivery.accounts import add_account
from delivery.models import Account, Attempt
from delivery.public.replies import finish, start_reply
from tests.fakes import github, qiita, x


class Public:
    name: str
    token: str
    link: str

    def __init__(self, service: Any) -> None:
        self.service = service
        choices = {"base_url": service.url, "mode": "auto", "daily_cap": 1_000_000}
        add_account(self.name, self.name, options={"token": self.token}, **choices)

    @classmethod
    def attempts(cls, target: str) -> Any:
        return Attempt.objects.filter(account__name=cls.name, target=f"{cls.name}:{target}")

    @classmethod
    def address(cls, target: str) -> Any:
        return Account.objects.get(name=cls.name).open_channel().locate(cls.link + target).address

    @classmethod
    def reply(cls, target: str) -> None:
        account = Account.objects.get(name=cls.name)
        text = "A group holds up to 200 members & guests: https://docs.example.com/limits"
        attempt, _ = start_reply(account, cls.link + target, actor="benchmark", text=text)
        finish(attempt, wait=False)


class Qiita(Public):
    name, fake, token, link = "qiita", qiita.FakeQiita, qiita.TOKEN, "https://qiita.com/aoi/items/"

    def new_target(self) -> str:
        return self.service.add_item()["id"]

    def target_of(self, request: Any) -> str:
        return request.path.split("/")[-2]

    def copies(self, target: str) -> int:
        return len(self.service.our_comments(target))


class X(Public):
    name, fake, token, link = "x", x.FakeX, x.TOKEN, "https://x.com/aoi/status/"

    def new_target(self) -> str:
        return self.service.add_post()

    def target_of(self, request: Any) -> str:
        return request.json["reply"]["in_reply_to_tweet_id"]

    def copies(self, target: str) -> int:
        return len(self.service.our_replies(target))


class GitHub(Public):
    name, fake, token = "github", github.FakeGitHub, github.TOKEN
    link = f"https://github.com/{github.REPOSITORY}/issues/"

    @classmethod
    def attempts(cls, target: str) -> Any:
        return super().attempts(f"{github.REPOSITORY}#{target}")

    def new_target(self) -> str:
        return str(self.service.add_issue()["number"])

    def target_of(self, request: Any) -> str:
        return request.path.split("/")[-2]

    def copies(self, target: str) -> int:
        return len(self.service.our_comments(int(target)))
