"""Mail formats and SMTP, for the email adapter and for everything else that reads or sends mail."""
