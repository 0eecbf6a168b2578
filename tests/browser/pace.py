"""Other speeds for the person, the network and the page, to bring out what passes only by luck of timing.

Each is off unless its variable is set. docs/architecture.md says when to use them.
"""

import os

PAUSE_MS = int(os.environ.get("BROWSER_PAUSE_MS", 0))
_LAG_MS = int(os.environ.get("BROWSER_LAG_MS", 0))
_SLOWDOWN = int(os.environ.get("BROWSER_SLOWDOWN", 0))

# Uneven, and on both legs, so that requests overtake each other and so do replies.
_LAG_REQUESTS = f"""{{
  const send = fetch, lag = () => new Promise((go) => setTimeout(go, Math.random() ** 2 * {_LAG_MS}));
  window.fetch = (url, options) => lag().then(() => send(url, options)).finally(lag);
}}"""


def slow_down(page):
    if _LAG_MS:
        page.add_init_script(_LAG_REQUESTS)
    if _SLOWDOWN:
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": _SLOWDOWN})
    return page
