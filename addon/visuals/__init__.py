"""What a link looks like."""
