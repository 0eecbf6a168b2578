from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("catalog", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable("CallbackState", "triggers_callbackstate")],
            state_operations=[migrations.DeleteModel("CallbackState")],
        )
    ]
