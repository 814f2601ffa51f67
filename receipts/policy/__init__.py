"""Staff's rules: purposes, moderation and rulings."""
