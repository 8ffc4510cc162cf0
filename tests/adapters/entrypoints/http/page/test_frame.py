"""What every view shares: access, errors, markup and the theme."""

from playwright.sync_api import expect

from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from tests.adapters.entrypoints.http.page.browsing import button
from tests.adapters.entrypoints.http.serving import serving
from tests.world import day

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>x</b>'


def test_markup_is_shown_as_text_and_fits_a_phone_in_every_view(page, visit, store):
    def check(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        expect(page.locator("body :is(script, b), main img")).to_have_count(0)
        assert page.title().endswith("stilltrue")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.set_viewport_size({"width": 360, "height": 700})
    text = f"The door is red {MARKUP} {'w' * 200}"
    id = store.remember(text, source=MARKUP, speaker=MARKUP, at=day(0)).id
    store.within(MARKUP).remember(text)
    store.freeze(id, by=MARKUP, why=MARKUP)
    store.observe(f"The door is odd {MARKUP}", source=MARKUP, trusted=False)
    for view, selector in {"review": ".against", "memories": ".row", f"why/{id}": "h1"}.items():
        visit(view)
        check(selector)
    visit("try")
    page.get_by_label("Observation").fill(f"The door is blue {MARKUP}")
    page.get_by_role("button", name="Preview").click()
    check(".verdict")


def test_broken_states_say_what_to_do(page, store):
    with serving(store) as api:
        store.remember("The door is red.")
        page.goto(f"{api.base_url}/#/memories?stance=unsure")
        expect(page.get_by_role("alert").locator("p")).to_contain_text(
            "address or form isn’t valid"
        )
        page.goto(f"{api.base_url}/#/why/abcdef")
        expect(page.get_by_role("alert")).to_contain_text("No record")
    page.get_by_role("link", name="Browse memories").click()
    expect(page.get_by_role("alert")).to_contain_text("Is stilltrue serve still running?")


def test_the_page_asks_for_a_token_and_offers_a_reader_no_decision(page, store, story):
    token = "reader-0123456789"
    with serving(store, tokens=Tokens([Grant(token=token, read_only=True)])) as api:
        page.goto(str(api.base_url))
        for attempt, answer in (("wrong", "was not accepted"), (token, "may only read")):
            page.get_by_label("Token").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text(answer)
        expect(page.get_by_role("button", name="Retire")).to_have_count(0)


def test_the_theme_follows_the_system_until_it_is_switched(page, visit):
    body, light, dark = page.locator("body"), "rgb(246, 246, 243)", "rgb(17, 20, 19)"
    page.emulate_media(color_scheme="dark")
    visit("review")
    expect(body).to_have_css("background-color", dark)
    page.get_by_role("button", name="light and dark").click()
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_the_policy_lets_the_page_load_only_from_its_own_server(api):
    policy = api.get("/").headers["Content-Security-Policy"]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
    assert {rules[name] for name in rules if name.endswith("-src")} == {"'none'", "'self'"}


def test_a_namespace_out_of_reach_has_a_way_out_and_signing_out_leaves_nothing(page, store, story):
    store.within("guests").remember("The bed is made.")
    grant = Grant(token="guest-0123456789", namespaces=("guests",))
    with serving(store, tokens=Tokens([grant])) as api:
        page.goto(f"{api.base_url}/#/why/{story['door']}?namespace=default")
        page.get_by_label("Token").fill(grant.token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("can’t open this namespace")
        page.get_by_role("link", name="guests").click()
        page.get_by_role("link", name="The bed is made.").click()
        button(page, "Freeze").click()
        expect(button(page, "Undo")).to_be_visible()
        button(page, "Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        expect(button(page, "Sign out")).to_be_hidden()
        assert page.evaluate("sessionStorage.length") == 0
        assert "The bed" not in page.content()
