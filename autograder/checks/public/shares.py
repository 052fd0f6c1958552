"""The weights of a task's ordinary checks. They add up to 14, so that each unit is 5% of the task.

Its special cases carry the other 30%. The worked example weighs little, because it may hold a
special case. The public checks weigh most, so that code which passes them keeps most of its points.
"""

EXAMPLE = 1
PUBLIC = 7
HIDDEN = 6
