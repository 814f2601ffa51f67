from django.contrib import admin
from django.urls import include, path

from delivery.chat.inbound.webhook import webhook
from delivery.web.chat_page import chat_page

urlpatterns = [
    path("api/v1/", include("delivery.web.api.urls")),
    path("hooks/<slug:name>/", webhook, name="webhook"),
    path("", chat_page, name="chat"),
    path("admin/", admin.site.urls),
]
