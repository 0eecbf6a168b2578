"""One file that holds the database and its keys. Either database can restore it, which is how to move between them."""

import io
import os
import tempfile
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel

from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.encryption import cipher
from designer.common.errors import Refusal
from designer.common.snapshots import read_snapshot
from designer.operations import keys, tables

_MANIFEST = "manifest.json"


class Keys(BaseModel):
    secret: str
    encryption: list[str]


class Manifest(BaseModel):
    format: Literal[1] = 1
    created_at: AwareDatetime
    migrations: list[tables.Migration]
    keys: Keys | None


def _member(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def _allow_long_transaction() -> None:
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET idle_in_transaction_session_timeout = 0")


def write(target: Path, *, with_keys: bool) -> None:
    """Safe beside a running server. The file appears whole or not at all, and only its owner can read it."""
    if target.exists():
        raise Refusal(f"{target} exists already. Choose another name.")
    loader = MigrationLoader(connection)
    if not loader.applied_migrations:
        raise Refusal("The database is empty. Check STEPWELL_DATA and DATABASE_URL.")
    if with_keys:
        keys.verify()  # or the backup would hold keys that open nothing in it
    own_keys = Keys(secret=settings.SECRET_KEY, encryption=settings.ENCRYPTION_KEYS) if with_keys else None
    manifest = Manifest(created_at=timezone.now(), migrations=list(loader.applied_migrations), keys=own_keys)
    models = _models(loader, manifest)
    _allow_long_transaction()
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, read_snapshot():
                archive.writestr(_MANIFEST, manifest.model_dump_json())
                for model in models:
                    with io.TextIOWrapper(archive.open(_member(model), "w", force_zip64=True), "utf-8") as member:
                        member.writelines(f"{line}\n" for line in tables.dump(model))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def _models(loader: MigrationLoader, manifest: Manifest) -> list[type[Model]]:
    if not all(migration in loader.graph.nodes for migration in manifest.migrations):
        raise Refusal("The data is from a newer release of Stepwell. Use that release, or a later one.")
    return tables.models_at(loader, manifest.migrations)


def restore(source: Path) -> Manifest:
    """Into a database that nobody uses yet. Afterwards it is at the backup's release, and may need migrating."""
    with ZipFile(source) as archive:
        manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
        executor = MigrationExecutor(connection)
        models = _models(executor.loader, manifest)
        _require_unused(executor.loader, manifest)
        key_files = _key_files(manifest.keys) if manifest.keys else {}
        _allow_long_transaction()
        in_order = executor.migration_plan(executor.loader.graph.leaf_nodes())
        wanted = [step for step in in_order if (step[0].app_label, step[0].name) in manifest.migrations]
        executor.migrate(manifest.migrations, plan=wanted)
        with write_transaction(), connection.cursor() as cursor:
            for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
                cursor.execute(statement)
            for model in models:
                with io.TextIOWrapper(archive.open(_member(model)), "utf-8") as lines:
                    tables.load(model, lines)
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
            if connection.vendor == "postgresql":
                cursor.execute("ANALYZE")
            for file, text in key_files.items():
                file.write_text(text)
    if manifest.keys:
        settings.SECRET_KEY = manifest.keys.secret
        settings.ENCRYPTION_KEYS += manifest.keys.encryption
        cipher.cache_clear()
    return manifest


def _require_unused(loader: MigrationLoader, manifest: Manifest) -> None:
    has_users = User._meta.db_table in connection.introspection.table_names() and User.objects.exists()
    if has_users or loader.applied_migrations.keys() - set(manifest.migrations):
        raise Refusal("The database is not empty. Restore into a new data folder or a new PostgreSQL database.")


def _key_files(wanted: Keys) -> dict[Path, str]:
    """The files to write. A key that comes from the environment must be right already."""
    files = {}
    for variable, name, present, needed in (
        ("STEPWELL_SECRET_KEY", "secret.key", [settings.SECRET_KEY], [wanted.secret]),
        ("STEPWELL_ENCRYPTION_KEYS", "encryption.key", settings.ENCRYPTION_KEYS, wanted.encryption),
    ):
        if set(needed) <= set(present):
            continue
        if os.environ.get(variable):
            raise Refusal(f"{variable} is not the backup's. Unset it, or copy it from {_MANIFEST} in the backup.")
        if connection.vendor != "sqlite" and (settings.DATA_DIR / "stepwell.sqlite3").exists():
            raise Refusal(f"The keys in {settings.DATA_DIR} belong to the database there. Use another data folder.")
        files[settings.DATA_DIR / name] = "\n".join(needed)
    return files
