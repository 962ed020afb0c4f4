"""What users describe."""
