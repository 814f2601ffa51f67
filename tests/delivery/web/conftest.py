import pytest


@pytest.fixture
def chat(page, pages):
    page.goto("/")
    return page
