"""Questions put to a rig: its modes, its frequency response, and the numbers that match data."""
