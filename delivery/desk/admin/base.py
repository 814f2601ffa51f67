from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest
from django.utils.html import format_html

from delivery.desk.screens.base import Screen


def badge(style: str, label: object) -> str:
    return format_html('<span class="badge {}">{}</span>', style, label)


class ReadOnlyAdmin(admin.ModelAdmin):
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ScreenAdmin(ReadOnlyAdmin):
    """A list whose rows open one of the desk's screens, and never a form."""

    screen: type[Screen]

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> Any:
        subject = self.get_object(request, object_id)
        if subject is None:
            raise Http404
        return self.screen.as_view(subject=subject)(request)
