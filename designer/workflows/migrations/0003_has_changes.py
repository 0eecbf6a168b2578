from typing import Any

from django.db import migrations, models


def mark_unchanged(apps: Any, schema_editor: Any) -> None:
    workflows = apps.get_model("workflows", "Workflow").objects.using(schema_editor.connection.alias)
    workflows.filter(published__document=models.F("document")).update(has_changes=False)


class Migration(migrations.Migration):
    dependencies = [("workflows", "0002_archive_and_contributions")]

    operations = [
        migrations.AddField(
            model_name="workflow",
            name="has_changes",
            field=models.BooleanField(default=True, help_text="Whether the draft differs from the published version."),
        ),
        migrations.RunPython(mark_unchanged, migrations.RunPython.noop),
    ]
