"""The Markdown vault: every capture as a note, in a folder that Obsidian opens."""
