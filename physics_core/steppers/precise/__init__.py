"""Steps whose length follows a tolerance."""
