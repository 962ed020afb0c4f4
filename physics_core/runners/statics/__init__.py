"""Where a scene comes to rest."""
