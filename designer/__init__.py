"""The Stepwell server: a Django project and its parts."""
