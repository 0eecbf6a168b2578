"""`/ws/runs/ID/?after=SEQ`: every event once, in order, whatever happens to the hints."""

from uuid import UUID

from django.http import QueryDict

from designer.accounts.access import Access
from designer.accounts.sockets import GuardedSocket
from designer.common import jsontext, live
from designer.common.database import in_database
from designer.runs import events
from designer.runs.masking import masked_for
from designer.runs.models import Run
from designer.runs.serializers import EventsQuerySerializer

_POLL_SECONDS = 2


class RunSocket(GuardedSocket):
    access = Access.OBSERVE

    @property
    def _run_id(self) -> UUID:
        run_id: UUID = self.scope["url_route"]["kwargs"]["pk"]
        return run_id

    def _requested_start(self) -> int | None:
        query = EventsQuerySerializer(data=QueryDict(self.scope["query_string"]))
        return query.validated_data["after"] if query.is_valid() else None

    def admits(self) -> bool:
        return self._requested_start() is not None and Run.objects.filter(pk=self._run_id).exists()

    async def feed(self) -> None:
        sent = self._requested_start() or 0
        # Listening starts before the first read, so that no commit falls between the two.
        async with live.listen(events.topic(self._run_id)) as listener:
            while True:
                while lines := await in_database(events.read, self._run_id, sent):
                    await self._send_events(",".join(lines))
                    sent += len(lines)
                while hint := await listener.next(_POLL_SECONDS):
                    if "delta" in hint:
                        await self._send_frame(jsontext.dump({"events": [], "deltas": [hint["delta"]]}))
                        continue
                    if hint["last"] <= sent:
                        continue
                    if hint["first"] != sent + 1 or hint["events"] is None:
                        break
                    await self._send_events(hint["events"])
                    sent = hint["last"]

    async def _send_events(self, joined: str) -> None:
        await self._send_frame(f'{{"events":[{joined}]}}')

    async def _send_frame(self, text: str) -> None:
        await self.send(text_data=masked_for(self.user, text.encode()).decode())
