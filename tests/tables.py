from django.db import connection


def tables_holding(text):
    """Every table in which any column holds the text."""
    found = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            if text.lower() in repr(cursor.fetchall()).lower():
                found.append(table)
    return found
