"""What an operator gets wrong is refused in one line, and never quietly weakens a connection."""

import pytest

from tests.support.deployments import Cluster, SingleProcess
from tests.support.documents import approval
from tests.support.services import TlsRedis


def refusal(deployment, *command):
    refused = deployment.manage(*command or ["check"])
    (line,) = refused.stderr.splitlines()
    assert refused.returncode == 1
    return line


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("STEPWELL_RETENTION_DAYS", "-1"),
        ("STEPWELL_OIDC_ROLE", "admin"),
        ("STEPWELL_PUBLIC_URL", "stepwell.test"),
        ("STEPWELL_PUBLIC_URL", "https://[stepwell.test"),
        ("STEPWELL_OIDC_ISSUER", "id.example.test"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, variable, value):
    assert f"{variable} must " in refusal(SingleProcess(tmp_path, STEPWELL_OIDC_CLIENT_ID="id", **{variable: value}))


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/db"),
        ("DATABASE_URL", "postgres://me:hunter2#1@127.0.0.1/db"),
        ("REDIS_URL", "me:hunter2@127.0.0.1:6379"),
        ("REDIS_URL", "redis://:12/hunter2@127.0.0.1"),
        ("STEPWELL_EMAIL_URL", "smtp+ssl://me:hunter2@127.0.0.1"),
        ("STEPWELL_EMAIL_URL", "smtp://me:hunter2@127.0.0.1?tls=true"),
        ("STEPWELL_EMAIL_URL", "smtps://me:hunter2@"),
    ],
)
def test_a_bad_address_is_refused_without_showing_its_password(tmp_path, variable, value):
    line = refusal(SingleProcess(tmp_path, **{variable: value}))
    assert (f"{variable} must look like" in line, "hunter2" in line) == (True, False)


def test_addresses_may_have_escaped_passwords_and_a_database_may_be_on_a_socket(tmp_path):
    given = {"DATABASE_URL": "postgresql:///db?host=/run/pg", "STEPWELL_EMAIL_URL": "smtps://a@b.test:%23%2F@127.0.0.1"}
    read = "[s.DATABASES['default']['OPTIONS']['host'], s.EMAIL_HOST_USER, s.EMAIL_HOST_PASSWORD, s.EMAIL_PORT]"
    found = SingleProcess(tmp_path, **given).python(f"from django.conf import settings as s\nresult = {read}")
    assert found == ["/run/pg", "a@b.test", "#/", 465]


def test_a_data_folder_or_a_key_file_that_cannot_be_used_is_named(tmp_path):
    assert "Cannot use /proc as the data folder" in refusal(SingleProcess(tmp_path, STEPWELL_DATA="/proc"))
    (tmp_path / "data/secret.key").mkdir(parents=True)
    assert "secret.key" in refusal(SingleProcess(tmp_path))


def test_a_database_that_cannot_hold_every_character_is_refused(tmp_path, postgres):
    url = postgres.new_database("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    assert "encoding is LATIN1" in refusal(SingleProcess(tmp_path, DATABASE_URL=url), "migrate")


def test_redis_is_reached_over_tls_and_only_with_a_trusted_certificate(tmp_path, postgres):
    with TlsRedis() as redis, Cluster(tmp_path, postgres, redis) as cluster:
        assert cluster.designer.run(approval())["status"] == "waiting"
        cluster.environment["REDIS_URL"] = redis.url.partition("?")[0]
        refused = cluster.manage("shell", "-c", "from designer.celery import app; app.connection().connect()")
    assert "certificate verify failed" in refused.stderr
