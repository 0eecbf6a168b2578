"""The web process: the ASGI application, the page that loads the front end, and `serve`."""
