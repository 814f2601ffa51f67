"""Pure checks on evidence and on a draft. They read no database."""
