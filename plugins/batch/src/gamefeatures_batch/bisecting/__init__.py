"""`gamefeatures bisect`: finding the features that break a game."""
