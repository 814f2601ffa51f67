from django.contrib import admin
from django.urls import include, path

from delivery.web.views import chat_page

urlpatterns = [
    path("api/v1/", include("delivery.api.urls")),
    path("", chat_page, name="chat"),
    path("admin/", admin.site.urls),
]
