"""What ops mean: facts about each dialect, and queries on the IR. It reports nothing and edits nothing."""
