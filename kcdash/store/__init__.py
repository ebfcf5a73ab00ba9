"""One DuckDB file a course: its schema, migrations and queries."""
