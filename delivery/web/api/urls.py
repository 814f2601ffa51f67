from django.urls import path, re_path

from delivery.web.api import conversations, reply_actions, schema
from receipts.api.views import DecideView

_CONVERSATION = "conversations/<uuid:conversation_id>/"
_MESSAGE = f"{_CONVERSATION}messages/<int:message_id>/"

app_name = "api"
urlpatterns = [
    path(f"{_CONVERSATION}messages/", conversations.MessagesView.as_view()),
    path(f"{_CONVERSATION}handoff/", conversations.HandoffView.as_view()),
    path(f"{_CONVERSATION}contact/", conversations.ContactView.as_view()),
    path(_CONVERSATION, conversations.SummaryView.as_view()),
    path(f"{_MESSAGE}choices/", conversations.ChoicesView.as_view()),
    path(f"{_MESSAGE}feedback/", reply_actions.FeedbackView.as_view()),
    path(f"{_MESSAGE}translation/", reply_actions.TranslationView.as_view()),
    path("conversations/", conversations.ConversationsView.as_view()),
    path("receipts/", DecideView.as_view()),
    path("receipts/<uuid:receipt_id>/", reply_actions.ReceiptView.as_view()),
    path("chat/", conversations.ChatView.as_view(), name="chat"),
    path("schema/", schema.schema_view),
    re_path("", schema.no_such_route),
]
