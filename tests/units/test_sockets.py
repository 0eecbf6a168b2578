from autobahn.exception import Disconnected

from designer.accounts.sockets import GuardedSocket


async def test_a_client_that_leaves_during_a_send_is_no_failure(caplog):
    async def closed(message):
        raise Disconnected("Attempt to send on a closed protocol")

    socket = GuardedSocket()
    socket.base_send = closed
    await socket._until_closed(lambda: socket.send("event"))
    assert caplog.records == []
