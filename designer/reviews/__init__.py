"""Reviews: the questions that runs put to people, and their decisions."""
