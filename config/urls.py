from django.contrib import admin
from django.urls import include, path

from delivery.inbound.views import webhook
from delivery.web.views import chat_page

urlpatterns = [
    path("api/v1/", include("delivery.api.urls")),
    path("hooks/<slug:name>/", webhook, name="webhook"),
    path("", chat_page, name="chat"),
    path("admin/", admin.site.urls),
]
