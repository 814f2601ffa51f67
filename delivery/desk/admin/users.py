"""Staff get a role, and nothing finer. The roles themselves are fixed, so groups have no page."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from delivery.desk.roles import StaffRole
from delivery.desk.signin import lockouts
from delivery.ledger.listing import COMMAND_LINE

admin.site.unregister([Group, User])


def _label(group: Group) -> str:
    return str(dict(StaffRole.choices).get(group.name, group.name))


def _signs_in_elsewhere(user: User | None) -> bool:
    return hasattr(user, "external_identity")


def _outranks(user: User, editor: Any) -> bool:
    """An inactive user has no permissions, so those that they would have are read from the rows."""
    if editor.is_superuser:
        return False
    held = Permission.objects.filter(Q(user=user) | Q(group__user=user)).select_related("content_type")
    return user.is_superuser or not editor.has_perms(f"{p.content_type.app_label}.{p.codename}" for p in held)


class StaffForm(UserChangeForm):
    def clean(self) -> Any:
        user, values = self.instance, self.cleaned_data
        # Locked, or two administrators could each remove the other.
        role = Group.objects.select_for_update().get(name=StaffRole.ADMINISTRATOR)
        in_charge = User.objects.filter(Q(is_superuser=True) | Q(groups=role), is_active=True, is_staff=True)
        stays = values.get("is_active") and (user.is_superuser or role in values.get("groups", [role]))
        if not stays and set(in_charge.values_list("pk", flat=True)) == {user.pk}:
            raise forms.ValidationError(
                _("This is the last administrator. Give the role to someone else first.")
            )
        return super().clean()


@admin.register(User)
class StaffAdmin(UserAdmin):
    form = StaffForm
    list_display = ["username", "email", "roles", "is_active", "last_login", "lockout"]
    list_filter = ["is_active"]
    filter_horizontal = []
    add_fieldsets = [
        (None, {"fields": ["username", "password1", "password2", "first_name", "email", "groups"]})
    ]
    actions = ["lift_lockouts"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist, current = super().get_changelist_instance(request), lockouts.lockouts()
        for user in changelist.result_list:
            user.lockouts = [each for each in current if each.username == user.username]
        return changelist

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj is None:
            return self.add_fieldsets
        if _signs_in_elsewhere(obj):
            note = _("This person uses single sign-on. Their roles follow their groups at the provider.")
            fields = ["username", "first_name", "email", "roles", "is_active"]
            return [(None, {"fields": fields, "description": note})]
        password = ["password"] if self.has_change_permission(request, obj) else []
        return [(None, {"fields": ["username", *password, "first_name", "email", "groups", "is_active"]})]

    def get_form(self, *args: Any, **options: Any) -> Any:
        shown = _("Visitors see it on this person's replies. If it is empty, they see no name.")
        return super().get_form(*args, help_texts={"first_name": shown}, **options)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["email", "roles"] if _signs_in_elsewhere(obj) else []

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        is_fixed = obj and (obj.username == COMMAND_LINE or _outranks(obj, request.user))
        return super().has_change_permission(request, obj) and not is_fixed

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # it would take their audit entries with it; deactivate them instead

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        user = self.get_object(request, id)
        # A password would still work after the provider removed them. Unsetting one's own locks one out.
        if _signs_in_elsewhere(user) or (user == request.user and "unset-password" in request.POST):
            raise PermissionDenied
        return super().user_change_password(request, id, form_url)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        options |= {"widget": forms.CheckboxSelectMultiple, "label": _("Roles"), "help_text": ""}
        field: Any = super().formfield_for_manytomany(db_field, request, **options)
        field.label_from_instance = _label
        return field

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)

    @admin.display(description=_("Roles"))
    def roles(self, user: User) -> str:
        return ", ".join(
            [*([gettext("Superuser")] if user.is_superuser else []), *map(_label, user.groups.all())]
        )

    @admin.display(description=_("locked out"))
    def lockout(self, user: Any) -> str:
        words = gettext("At %(address)s until %(time)s")
        lines = (
            (words % {"address": each.address, "time": f"{timezone.localtime(each.until):%H:%M}"},)
            for each in user.lockouts
        )
        return format_html_join(" ", '<span class="badge bad">{}</span>', lines)

    @admin.action(description=_("Lift the lockout"), permissions=["change"])
    def lift_lockouts(self, request: HttpRequest, users: QuerySet[User]) -> None:
        lifted, logged = [user for user in users if lockouts.lift(user)], gettext_noop("Lifted the lockout.")
        for user in lifted:
            self.log_change(request, user, logged)
        if lifted:
            self.message_user(request, gettext(logged))
        else:
            self.message_user(request, gettext("None of them was locked out."), messages.WARNING)
