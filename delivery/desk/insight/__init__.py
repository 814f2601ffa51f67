"""What the records say as a whole: figures, gaps in the documentation, and the audit trail."""
