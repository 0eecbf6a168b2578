"""The web application: `daphne designer.asgi:application`."""

import gc
import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "designer.settings")
django.setup()

from designer.server.application import build_application  # noqa: E402  (needs the apps loaded)

application = build_application()
gc.freeze()  # what start-up loaded lives for ever; without this every full collection walks it again
