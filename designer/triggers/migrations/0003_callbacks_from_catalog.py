from django.db import migrations, models

from designer.common.fields import JSONTextField


class Migration(migrations.Migration):
    dependencies = [("triggers", "0002_callbacks"), ("catalog", "0002_callbacks_to_triggers")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="CallbackState",
                    fields=[
                        ("id", models.UUIDField(primary_key=True, serialize=False)),
                        ("visit", models.PositiveIntegerField(null=True)),
                        ("wait_id", models.UUIDField(null=True)),
                        ("received_at", models.DateTimeField(null=True)),
                        ("early_body", JSONTextField(default=None)),
                        ("run", models.ForeignKey(on_delete=models.CASCADE, related_name="+", to="runs.run")),
                    ],
                )
            ]
        )
    ]
