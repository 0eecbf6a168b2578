"""Make a review's timers come due when a test is ready, however slow the machine."""

HOUR = 3600

_BRING_FORWARD = """
from datetime import timedelta
from designer.common.database import write_transaction
from designer.reviews import timers
from designer.reviews.models import Review
from designer.runs.transitions import lock_run
with write_transaction():
    lock_run(Review.objects.get(pk={id!r}).run_id)
    timers.postpone(Review.objects.get(pk={id!r}), timedelta(hours=-1))
"""


def let_an_hour_pass(deployment, review):
    deployment.python(_BRING_FORWARD.format(id=review["id"]))
