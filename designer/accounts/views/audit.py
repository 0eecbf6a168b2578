from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView

from designer.accounts import serializers
from designer.accounts.access import Access
from designer.accounts.models import AuditEntry
from designer.common.api import validated

_FILTERS = {"action": "action__startswith", "user": "user", "since": "created_at__gte", "until": "created_at__lt"}
_SEARCHED = ("summary", "action", "subject_id", "user__username", "user__name")


@extend_schema(parameters=[serializers.AuditQuerySerializer])
class AuditView(ListAPIView[AuditEntry]):
    """Who changed what, the newest first."""

    access = {"GET": Access.ADMINISTER}
    serializer_class = serializers.AuditEntrySerializer

    def get_queryset(self) -> QuerySet[AuditEntry]:
        given = validated(serializers.AuditQuerySerializer, self.request.query_params)
        entries = AuditEntry.objects.select_related("user")
        for word in given.pop("search").split():
            entries = entries.filter(Q(*((f"{field}__icontains", word) for field in _SEARCHED), _connector=Q.OR))
        return entries.filter(**{_FILTERS[name]: value for name, value in given.items()})
