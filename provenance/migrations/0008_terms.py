"""Empties the keyword index, whose terms have changed. `migrate` ends by indexing every passage without an entry."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("provenance", "0007_heartbeats")]
    operations = [migrations.RunSQL("DELETE FROM provenance_indexentry", migrations.RunSQL.noop)]
