"""The columns of the arrays that hold a board's strokes and pairs."""

SAMPLES = 28  # points that stand for a stroke
RECENT, EARLIER = 3, 8  # a stroke looks at the last few strokes near it, and fills up with the nearest
LATER = 12  # and at the first few later strokes that look at it
# "vague" is drawing whose source does not say whether it is part of a shape.
ROLES = ("text", "vague", "closed", "arrow", "open", "other", "side", "shaft", "head")
# How a stroke relates to an earlier one. The first five make one shape of them.
PAIRS = ("outline", "shaft", "head on shaft", "shaft on head", "heads", "word", "words", "text", "by text", "apart")
JOINING, WORD = 5, 5
N_ROLES, N_PAIRS = len(ROLES), len(PAIRS)
OWN = N_ROLES + 13  # a stroke's role as judged alone, then its form
TRAITS = OWN + 13  # and then the ink that was around when it was drawn
CLOSED, SIDE = ROLES.index("closed"), ROLES.index("side")
# Columns: the log of its diagonal on screen; how far it looks, in board units; how many earlier strokes it touches.
SIZE, REACH, TOUCHED = N_ROLES, TRAITS, TRAITS + 1
EDGE = N_PAIRS + 2  # a pair's probabilities, then its distance and its rank in drawing order
PAIR_FEATURES = 2 * TRAITS + 86
ROLE_FEATURES = TRAITS + 2 * (2 + 2 * N_PAIRS + N_ROLES + 2 * (EDGE + 3))
