from django.contrib import admin

from delivery.models import SuggestedQuestion


@admin.register(SuggestedQuestion)
class SuggestedQuestionAdmin(admin.ModelAdmin):
    list_display = ("text", "purpose", "language", "position")
    list_filter = ("language",)
    list_select_related = ("purpose",)
