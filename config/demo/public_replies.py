"""A verified, an unknown and a held public reply, made by the real code against the sample blog."""

import secrets
import threading
from urllib.parse import urlsplit

from django.conf import settings

from config.demo import sample_blog
from config.demo.sample_blog import Article, SampleBlog
from delivery.accounts import add_account, change_account
from delivery.ledger.reconciling import read_back
from delivery.models import Account
from delivery.models.attempts import State
from delivery.public.replies import finish, start_reply
from receipts.models import Purpose

ACCOUNT = "sample-blog"
ACTOR = "demo"


def show_public_replies() -> None:
    """Starts the blog, which runs until the process ends, and replies to each article that has no attempt."""
    account = Account.objects.filter(name=ACCOUNT).first()
    blog = _start_blog(urlsplit(account.base_url).port or 0 if account else 0)
    if account:
        change_account(account, options={"token": blog.token}, base_url=blog.url)
    else:
        account = add_account(ACCOUNT, "qiita", options={"token": blog.token}, base_url=blog.url, mode="auto")

    def reply(article: Article, text: str | None = None, purpose: str = "") -> None:
        link = blog.link(article)
        if not account.attempts.filter(address__item=article.id).update(target_url=link):
            attempt = finish(start_reply(account, link, actor=ACTOR, text=text, purpose=purpose)[0])
            if attempt.state == State.UNKNOWN:
                read_back(attempt, actor=ACTOR)

    reply(
        sample_blog.TIMES_OUT_AFTER_STORING,
        "One file can be 2 GB on the Pup plan and 50 GB on the Raft plan.",
    )
    reply(sample_blog.TIMES_OUT_AND_LOSES, "中断したアップロードは、24時間以内であれば再開できます。")
    if Purpose.objects.filter(code="billing", is_active=True).exists():
        reply(sample_blog.WORKS, purpose="billing")  # the AI drafts it, and a person has to approve


def _start_blog(last_port: int) -> SampleBlog:
    store, token = settings.COUNTERFOIL_DATA_DIR / "sample-blog.json", secrets.token_hex(16)
    try:
        blog = SampleBlog(last_port, store, token)
    except OSError:
        blog = SampleBlog(0, store, token)
    threading.Thread(target=blog.serve_forever, name="sample-blog", daemon=True).start()
    return blog
