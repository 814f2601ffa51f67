"""Who gets into the desk: passwords, their lockout and reset, and OpenID Connect."""
