"""Staff get a role, and nothing finer. The roles themselves are fixed, so groups have no page."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.forms import CheckboxSelectMultiple
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from delivery.desk.roles import ROLE_LABELS

admin.site.unregister([Group, User])


def _label(group: Group) -> str:
    return str(ROLE_LABELS.get(group.name, group.name))


@admin.register(User)
class StaffAdmin(UserAdmin):
    list_display = ["username", "email", "roles", "is_active", "is_superuser", "last_login"]
    list_filter = ["groups", "is_active"]
    filter_horizontal = []
    fieldsets = [(None, {"fields": ["username", "password", "email", "groups", "is_active"]})]
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "email", "groups")}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # it would take their audit entries with it; deactivate them instead

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        options |= {"widget": CheckboxSelectMultiple, "label": _("Roles"), "help_text": ""}
        field: Any = super().formfield_for_manytomany(db_field, request, **options)
        field.label_from_instance = _label
        return field

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)

    @admin.display(description=_("Roles"))
    def roles(self, user: User) -> str:
        return ", ".join(map(_label, user.groups.all()))
