"""Uploads, archives and tables, as people really save them."""
