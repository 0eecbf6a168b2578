"""The account screens."""

from playwright.sync_api import expect

from tests.accounts.helpers import newcomer, unique
from tests.accounts.provider import Provider
from tests.browser.gestures import button, expect_text, labelled, link
from tests.support.client import Client
from tests.support.deployments import PASSWORD


def test_an_admin_invites_someone_into_a_group_promotes_and_deactivates_them(visit, new_page, single):
    admin, group, username = visit("admin", "/people/groups"), unique("Finance"), unique("clerk")
    button(admin, "New group").click()
    labelled(admin, "Name").fill(group)
    button(admin, "Create group").click()
    expect(admin.get_by_role("row").filter(has_text=group)).to_contain_text("Nobody")
    admin.get_by_role("radio", name="Users").click()
    button(admin, "Invite").click()
    labelled(admin, group).check()
    button(admin, "Create link").click()

    invited = new_page(single.url)
    invited.goto(labelled(admin, "Invite link").input_value())
    labelled(invited, "Username").fill(username)
    labelled(invited, "Password").fill("12345678")
    button(invited, "Create account").click()
    expect_text(invited, "too common")
    labelled(invited, "Password").fill(PASSWORD)
    button(invited, "Create account").click()
    link(invited, "Account").click()
    expect_text(invited, f"In {group}")

    admin.reload()
    labelled(admin, "Search people").fill(group)
    button(admin, username).click()
    labelled(admin, "Role").select_option("designer")
    button(admin, "Save").click()
    row = admin.get_by_role("row").filter(has_text=username)
    expect(row).to_contain_text("Designer")
    button(admin, username).click()
    button(admin, f"Deactivate {username}").click()
    admin.get_by_role("dialog", name=f"Deactivate {username}?").get_by_role("button", name="Deactivate").click()
    expect(row).to_contain_text("Deactivated")
    invited.reload()
    expect(invited.get_by_role("heading", name="Sign in")).to_be_visible()

    link(admin, "Audit log").click()
    labelled(admin, "Search the log").fill(username)
    labelled(admin, "Done by").select_option(label="admin")
    expect(admin.locator("tbody tr")).to_contain_text([f"Deactivated {username}", "from reviewer to designer"])


def test_saving_a_person_leaves_alone_what_was_not_touched(visit, single):
    user, admin = newcomer(single).user, visit("admin", "/people")
    labelled(admin, "Search people").fill(user["username"])
    button(admin, user["username"]).click()
    labelled(admin, "Role").select_option("designer")
    with admin.expect_request(f"**/api/users/{user['id']}/") as saving:
        button(admin, "Save").click()
    assert saving.value.post_data_json == {"role": "designer"}


def test_a_user_makes_and_revokes_a_token_and_changes_their_password(visit, single):
    page = visit(newcomer(single).user["username"], "/account")
    button(page, "New token").click()
    labelled(page.get_by_role("dialog"), "Name").fill("<b>Nightly</b> import")
    button(page, "Create token").click()
    script = Client(single.url, labelled(page, "Your token").input_value())
    assert script.read("/api/tokens/")[0]["expires_at"] is not None
    page.keyboard.press("Escape")
    button(page, "Revoke <b>Nightly</b> import").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect_text(page, "No API tokens")
    script.expect(401, "GET", "/api/tokens/")

    for current, outcome in (("wrong", "This is not your password."), (PASSWORD, "Password changed")):
        labelled(page, "Current password").fill(current)
        labelled(page, "New password").fill("a brand new passphrase")
        page.keyboard.press("Enter")
        expect_text(page, outcome)
    expect(labelled(page, "Current password")).to_have_value("")


def test_a_change_shows_though_the_first_reading_of_its_list_was_still_on_its_way(visit, single):
    page = visit(newcomer(single).user["username"], "/inbox")
    page.route("**/api/tokens/?*", lambda route: None, times=1)  # never answered
    with page.expect_request("**/api/tokens/?*"):
        link(page, "Account").click()
    button(page, "New token").click()
    labelled(page.get_by_role("dialog"), "Name").fill("Early")
    button(page, "Create token").click()
    expect(page.locator("tbody tr")).to_contain_text(["Early"])


def test_a_forgotten_password_is_reset_with_an_admins_link(visit, new_page, single):
    username, page = newcomer(single).user["username"], new_page(single.url)
    page.goto("/")
    link(page, "Forgot your password?").click()
    expect(page.get_by_role("heading", name="Ask an admin")).to_be_visible()
    admin = visit("admin", "/people")
    labelled(admin, "Search people").fill(username)
    button(admin, username).click()
    button(admin, "Reset password").click()
    reset = admin.get_by_role("textbox", name="Reset link").input_value()
    page.goto(reset)
    labelled(page, "New password").fill("a brand new passphrase")
    button(page, "Save and sign in").click()
    expect(page.get_by_role("navigation")).to_contain_text(username)
    page.goto(reset)
    expect(page.get_by_role("heading", name="This link does not work")).to_be_visible()


def test_single_sign_on_returns_to_the_page_that_was_asked_for(new_page, start_server):
    with Provider() as provider:
        page = new_page(start_server(**provider.environment, STEPWELL_OIDC_ROLE="viewer").url)
        for claims, heading in (({"aud": "another"}, "Single sign-on did not work"), ({}, "Dashboard")):
            provider.claims = {"sub": "1", "name": "Night shift", **claims}
            page.goto("/dashboard?range=7d")
            button(page, "Continue with Company ID").click()
            expect(page.get_by_role("heading", name=heading)).to_be_visible()
        expect(page).to_have_url("/dashboard?range=7d")
        expect(page.get_by_role("navigation")).to_contain_text("Night shift")
