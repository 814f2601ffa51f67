from django.contrib import admin
from django.urls import include, path, re_path

from delivery.chat.inbound.webhook import webhook
from delivery.web.chat_page import chat_page
from receipts.mcp.view import McpView

urlpatterns = [
    path("api/v1/", include("delivery.web.api.urls")),
    path("hooks/<slug:name>/", webhook, name="webhook"),
    re_path("^mcp/?$", McpView.as_view(), name="mcp"),
    path("", chat_page, name="chat"),
    path("admin/", admin.site.urls),
]
