"""What a search reports: its result, and that in words and plots."""
