# Replace both URLs with your own host and account name.
display_information:
  name: Counterfoil
  description: Answers questions with a receipt of sources, and hands over to a person.
features:
  bot_user:
    display_name: Counterfoil
    always_online: true
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - chat:write
      - groups:history
      - im:history
      - mpim:history
      # These four let Counterfoil find what was asked while it was down.
      - channels:read
      - groups:read
      - im:read
      - mpim:read
settings:
  event_subscriptions:
    request_url: https://support.example.com/hooks/slack/
    bot_events:
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
    request_url: https://support.example.com/hooks/slack/
  socket_mode_enabled: false
  token_rotation_enabled: false
