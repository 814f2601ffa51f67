"""Using the chat in a browser, on its page or in the widget."""


def choose(page, *, topic="How the product works", consent="AI may answer"):
    question_box(page).wait_for()
    if not page.get_by_role("radio", name=topic).is_visible():
        page.get_by_text("Change", exact=True).click()
    page.get_by_role("radio", name=topic).check()
    page.get_by_role("radio", name=consent).check()


def ask(page, question, **choices):
    choose(page, **choices)
    say(page, question)


def say(page, text):
    question_box(page).fill(text)
    question_box(page).press("Enter")


def question_box(page):
    return page.locator(".composer").get_by_role("textbox")
