"""How close is close enough. The handout prints these same numbers."""

# Any real number not named below may be off by this much, plus this fraction of its own size.
CLOSE = 1e-4

# Kernel entries and the scores of a given SVM. Loose enough for the expanded square in float32.
KERNEL = 1e-3

# The scores of an SVM that you trained. LIBSVM stops at a tolerance, so even row order moves them.
TRAINED_SCORE = 0.05

# A stump's weighted error, against the least possible and against what the search claims.
WEIGHTED_ERROR = 1e-5

# The guards that stump_weight may clip at, or add.
SMALLEST_GUARD = 1e-16
LARGEST_GUARD = 1e-4

# The limit on the one call of a stump search, or of AdaBoost, that has hundreds of rows.
MANY_ROWS_SECONDS = 8

# best_stump_fast passes if LARGE_N rows take under QUICK_SECONDS of CPU time, or under GROWTH
# times as long as SMALL_N rows.
SMALL_N = 10_000
LARGE_N = 160_000
QUICK_SECONDS = 0.1
GROWTH = 60
LARGE_N_SECONDS = 10

# It fails at once if SMALL_N rows take over SMALL_N_SECONDS, or if they take over SLOW_SECONDS and
# over EARLY_GROWTH times as long as a sixteenth of the rows.
SMALL_N_SECONDS = 1.5
SLOW_SECONDS = 0.25
EARLY_GROWTH = 35
