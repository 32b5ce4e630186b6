"""Any views as one file that needs no server."""
