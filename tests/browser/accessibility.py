from tests.support.processes import ROOT

_AXE = ROOT / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def expect_accessible(page, within="html"):
    """Fails on whatever axe-core calls serious or critical, in light and in dark."""
    page.evaluate(_AXE.read_text())
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        serious = [
            (scheme, found["id"], node["html"][:200], node["failureSummary"])
            for found in page.evaluate("within => axe.run(within)", within)["violations"]
            if found["impact"] in ("serious", "critical")
            for node in found["nodes"]
        ]
        assert serious == []
