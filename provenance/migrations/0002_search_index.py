"""The inverted index: FTS5 on SQLite, GIN on PostgreSQL. Both follow the rows of IndexEntry by themselves."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CREATE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE provenance_fts USING fts5(
            terms, content='provenance_indexentry', content_rowid='id',
            tokenize='ascii', detail='none', columnsize=0)""",
        "CREATE VIRTUAL TABLE provenance_fts_terms USING fts5vocab(provenance_fts, 'row')",
        """CREATE TRIGGER provenance_fts_add AFTER INSERT ON provenance_indexentry BEGIN
            INSERT INTO provenance_fts (rowid, terms) VALUES (new.id, new.terms); END""",
        """CREATE TRIGGER provenance_fts_remove AFTER DELETE ON provenance_indexentry BEGIN
            INSERT INTO provenance_fts (provenance_fts, rowid, terms) VALUES ('delete', old.id, old.terms); END""",
    ],
    "postgresql": [
        """CREATE INDEX provenance_fts ON provenance_indexentry
            USING gin (string_to_array(terms COLLATE "C", ' ')) WITH (gin_pending_list_limit = 256)""",
    ],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER provenance_fts_add",
        "DROP TRIGGER provenance_fts_remove",
        "DROP TABLE provenance_fts_terms",
        "DROP TABLE provenance_fts",
    ],
    "postgresql": ["DROP INDEX provenance_fts"],
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("provenance", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
