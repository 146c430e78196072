"""One module a file format. Each yields recordings, and gives no column a role on its own guess."""
