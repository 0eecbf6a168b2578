from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "designer.reviews"

    def ready(self) -> None:
        from designer.nodes.review_request import ReviewRequest
        from designer.reviews.waits import ReviewWaits
        from designer.runs import waits

        waits.handlers[ReviewRequest.kind] = ReviewWaits()
