from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "designer.reviews"

    def ready(self) -> None:
        from designer.accounts.signals import access_changed
        from designer.nodes.review_request import ReviewRequest
        from designer.notices import kinds
        from designer.reviews import notices, staffing
        from designer.reviews.waits import ReviewWaits
        from designer.runs import waits

        waits.handlers[ReviewRequest.kind] = ReviewWaits()
        kinds.register(*notices.KINDS)
        access_changed.connect(staffing.on_access_changed)
