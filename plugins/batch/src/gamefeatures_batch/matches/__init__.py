"""Many headless matches, and what they add up to."""
