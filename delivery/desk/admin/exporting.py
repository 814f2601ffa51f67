from itertools import chain
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, StreamingHttpResponse
from django.urls import URLPattern, re_path
from django.utils import timezone

from delivery.desk import audit, roles
from delivery.desk.insight.exports import export_lines

_CONTENT_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


class Exportable(admin.ModelAdmin):
    """Adds downloads of the list, with the filters and the search that are in force."""

    change_list_template = "admin/exportable_list.html"
    export_name: str
    export_logged: str

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_export"
        view = self.admin_site.admin_view(self.export)
        return [re_path(r"^export\.(csv|jsonl)$", view, name=name), *super().get_urls()]

    def export(self, request: HttpRequest, suffix: str) -> Any:
        if not request.user.has_perm(roles.AUDIT):
            raise PermissionDenied
        try:
            rows = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            raise BadRequest("No such filter.") from None
        audit.record(request, request.user, self.export_logged)  # type: ignore[arg-type]
        lines = export_lines(rows, suffix)
        # Without a byte order mark, Excel reads Japanese in the system's own encoding.
        content = chain(["\ufeff"], lines) if suffix == "csv" else lines
        name = f"{self.export_name}-{timezone.localdate()}.{suffix}"
        return StreamingHttpResponse(
            content,
            content_type=f"{_CONTENT_TYPES[suffix]}; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )
