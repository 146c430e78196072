"""Results as sentences, tables and charts, in plain data that any interface can show."""
