"""Runs fresh processes side by side, and reports what they cost."""
