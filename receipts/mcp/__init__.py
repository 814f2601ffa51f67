"""The Model Context Protocol at /mcp: two read-only tools for coding agents and other assistants."""
