from tests.support.processes import ROOT

_AXE = ROOT / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def serious_faults(page, within="html"):
    """Whatever axe-core calls serious or critical, in light and in dark."""
    page.evaluate(_AXE.read_text())
    faults = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        faults += [
            (scheme, found["id"], node["html"][:200], node["failureSummary"])
            for found in page.evaluate("within => axe.run(within)", within)["violations"]
            if found["impact"] in ("serious", "critical")
            for node in found["nodes"]
        ]
    return faults


def expect_accessible(page, within="html"):
    faults = serious_faults(page, within)
    assert faults == [], faults
