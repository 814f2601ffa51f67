"""Pure checks on a draft. They read no database."""
