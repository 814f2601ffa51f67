from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from delivery.accounts import forget_bad_signature, note_bad_signature, note_contact
from delivery.channels.chat import ChatChannel, Malformed, NotAuthentic, Webhook
from delivery.channels.protocol import ChannelError
from delivery.chat.inbound.events import store
from delivery.chat.inbound.inboxes import open_chat
from delivery.models import Account

MAX_BODY_BYTES = 1_000_000


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, name: str) -> JsonResponse:
    """Only stores the event. Services wait two or three seconds, and confirming alone can take longer."""
    account = Account.with_adapter(ChatChannel).filter(name=name).first()
    if account is None:
        return _refusal(404, "No chat account has this name.")
    body = request.read(MAX_BODY_BYTES + 1)
    if len(body) > MAX_BODY_BYTES:
        return _refusal(413, "A webhook may be up to 1 MB.")
    try:
        received = open_chat(account).receive(Webhook(request.GET, request.headers, body))
    except NotAuthentic as error:
        note_bad_signature(account, error)
        return _refusal(error.status, str(error))
    except Malformed as error:
        return _refusal(400, str(error))
    except ChannelError as error:
        note_contact(account, error)
        return _refusal(503, "The account is not set up. Run `account check`.")
    forget_bad_signature(account)
    for event in received.events:
        store(account, event)
    return JsonResponse(received.reply)


def _refusal(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)
