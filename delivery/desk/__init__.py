"""The staff desk: the admin site, who may do what on it, and what its screens show."""
