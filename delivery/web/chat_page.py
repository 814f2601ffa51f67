from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import translation
from django.views.decorators.http import require_safe

from delivery.web.api.chat_configuration import chat_configuration


@require_safe
def chat_page(request: HttpRequest) -> HttpResponse:
    if request.GET.get("lang") in dict(settings.LANGUAGES):
        translation.activate(request.GET["lang"])
    context = {
        "config": chat_configuration(),
        "languages": settings.LANGUAGES,
        "api": reverse("api:chat").removesuffix("chat/"),
    }
    return render(request, "delivery/chat.html", context)
