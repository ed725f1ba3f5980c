"""Rules on cards, releases and systems, which the doctor shares."""
