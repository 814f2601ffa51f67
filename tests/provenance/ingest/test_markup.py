"""One meaning, in each documentation tool's spelling, reads the same."""

import pytest

from provenance.models import Passage
from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write

pytestmark = pytest.mark.django_db

TABS = {
    "docusaurus.mdx": "import Tabs from '@theme/Tabs';\n\n<Tabs values={[{label: 'Free', value: 'f'}]}>\n"
    '  <TabItem value="f">\n    5 GB.\n  </TabItem>\n  <TabItem value="p" label="Pro">50 GB.'
    "</TabItem>\n</Tabs>",
    "mintlify.mdx": '<Tabs>\n<Tab title="Free">\n5 GB.\n</Tab>\n<Tab title="Pro">\n50 GB.\n</Tab>\n</Tabs>',
    "mkdocs.md": '=== "Free"\n\n    5 GB.\n\n=== "Pro"\n    50 GB.',
    "blocks.md": "//// tab | Free\n\n5 GB.\n\n////\n\n/// tab | Pro\n    select: true\n50 GB.\n///",
    "gitbook.md": '{% tabs %}\n{% tab title="Free" %}\n5 GB.\n{% endtab %}\n'
    '{% tab title="Pro" %}\n50 GB.\n{% endtab %}\n{% endtabs %}',
    "hugo.md": '{{< tabs >}}\n{{% tab name="Free" %}}\n5 GB.\n{{% /tab %}}\n'
    '{{< tab "Pro" >}} 50 GB. {{< /tab >}}\n{{< /tabs >}}',
    "myst.md": "::::{tab-set}\n:::{tab-item} Free\n:sync: a\n5 GB.\n:::\n"
    "```{tab-item} Pro\n50 GB.\n```\n::::",
    "sphinx.rst": ".. tabs::\n\n   .. tab:: Free\n\n      5 GB.\n\n   .. tab:: Pro\n\n      50 GB.",
    "antora.adoc": "[tabs]\n====\nFree::\n+\n5 GB.\n\nPro::\n+\n--\n50 GB.\n--\n====",
    "aria.html": '<div><ul role="tablist"><li role="tab">Free<li role="tab">Pro</ul>'
    '<div><div role="tabpanel">5 GB.</div><div role="tabpanel" hidden>50 GB.</div></div></div>',
    "material.html": '<div class="tabbed-set"><input type="radio">'
    '<input type="radio"><div><label>Free</label>'
    "<label>Pro</label></div><div><div>5 GB.</div><div>50 GB.</div></div></div>",
    "design.html": '<div class="sd-tab-set"><input type="radio"><label>Free</label><div>5 GB.</div>'
    '<input type="radio"><label>Pro</label><div>50 GB.</div></div>',
    "vitepress.html": '<div class="vp-code-group"><div class="tabs"><input type="radio"><label>Free</label>'
    '<input type="radio"><label>Pro</label></div><div><div>5 GB.</div><div>50 GB.</div></div></div>',
    "details.html": "<details><summary>Free</summary>5 GB.</details>"
    "<details><summary>Pro</summary>50 GB.</details>",
    "accordion.html": '<h3><button aria-expanded="false" aria-controls="a">Free</button></h3>'
    '<p id="a" hidden>5 GB.'
    '</p><button aria-expanded="false" aria-controls="b">Pro</button>'
    '<p id="b" style="display:none">50 GB.</p>',
    "terms.html": '<dl><dt id="f">Free</dt><dd>5 GB.</dd><dt id="p">Pro</dt><dd>50 GB.</dd></dl>',
}
NOTES = {
    "docusaurus.md": ":::warning\nBack up first.\n:::",
    "mkdocs.md": "!!! warning\n    Back up first.",
    "blocks.md": "/// warning\nBack up first.\n///",
    "github.md": "> [!WARNING]\n> Back up first.",
    "gitbook.md": '{% hint style="warning" %}\nBack up first.\n{% endhint %}',
    "hugo.md": '{{% alert color="warning" %}}Back up first.{{% /alert %}}',
    "mintlify.mdx": "<Warning>Back up **first**.</Warning>",
    "myst.md": "```{warning}\nBack up first.\n```",
    "sphinx.rst": ".. warning:: Back up\n   first.",
    "a.adoc": "WARNING: Back up *first*.",
    "docbook.html": '<div class="warning"><table><tr><td rowspan="2"><img alt="[Warning]"></td>'
    "<th>Warning</th></tr><tr><td><p>Back up first.</p></td></tr></table></div>",
}
STEPS = {
    "a.md": "1. Open:\n   - A\n   - B\n\n![](x.png)\n\n2. Run:\n\n   ```sh\n   go\n   ```",
    "a.mdx": '<Steps>\n  <Step title="Open:">\n    - A\n    - B\n  </Step>\n'
    "  <Step>\n    Run:\n    ```sh\n    go\n    ```\n  </Step>\n</Steps>",
    "a.rst": "#. Open:\n\n   - A\n   - B\n\n#. Run:\n\n   .. code-block:: sh\n\n      go",
    "a.adoc": ". Open:\n* A\n* B\n. Run:\n+\n[source,sh]\n----\ngo\n----",
    "a.html": '<ol><li>Open:<ul><li>A<li>B</ul><li>Run:<pre class="language-sh">go</pre></ol>',
}
TABLES = {
    "a.md": "Plan | SSO\n-|-\nPro | Yes",
    "myst.md": "```{list-table}\n:header-rows: 1\n\n* - Plan\n  - SSO\n* - Pro\n  - Yes\n```",
    "a.rst": ".. list-table::\n   :header-rows: 1\n\n   * - Plan\n     - SSO\n   * - Pro\n     - Yes",
    "a.adoc": "|===\n|Plan |SSO\n\n|Pro\n|Yes\n|===",
    "a.html": '<table><tr><th>Plan<th>SSO<tr><td>Pro<td><svg aria-label="Yes"></svg></table>',
}


@pytest.mark.parametrize("name", TABS)
def test_each_alternative_stands_under_its_own_label(tmp_path, name):
    assert read_one(tmp_path, name, f"{TABS[name]}\n\nBilled monthly.") == [
        ("Free", "5 GB."),
        ("Pro", "50 GB."),
        ("", "Billed monthly."),
    ]


@pytest.mark.parametrize("name", NOTES)
def test_a_note_keeps_its_kind(tmp_path, name):
    assert read_one(tmp_path, name, NOTES[name]) == [("", "Warning: Back up first.")]


@pytest.mark.parametrize("name", STEPS)
def test_a_procedure_is_one_block(tmp_path, name):
    assert read_one(tmp_path, name, STEPS[name]) == [
        ("", "1. Open:\n   - A\n   - B\n2. Run:\n   ```sh\n   go\n   ```")
    ]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_has_its_header(tmp_path, name):
    assert read_one(tmp_path, name, TABLES[name]) == [("", "| Plan | SSO |\n|---|---|\n| Pro | Yes |")]


def test_every_passage_of_a_long_table_has_the_header(tmp_path):
    rows = [f"| Region {number} | {number} |" for number in range(300)]
    texts = [
        text for _heading, text in read_one(tmp_path, "a.md", "\n".join(["| Name | Max |", "|-|-|", *rows]))
    ]
    assert len(texts) > 1
    assert all(text.startswith("| Name | Max |\n|---|---|\n") for text in texts)
    assert [row for text in texts for row in text.split("\n")[2:]] == rows


def test_grouped_code_is_labelled(tmp_path):
    text = "::: code-group\n```sh [npm]\nnpm i\n```\n```sh [yarn]\nyarn\n```\n:::"
    assert read_one(tmp_path, "a.md", text) == [("npm", "```sh\nnpm i\n```"), ("yarn", "```sh\nyarn\n```")]


def test_a_function_is_a_section_with_its_signature(tmp_path):
    text = "API\n===\n\n.. function:: dump(obj, indent=2)\n\n   Calls :func:`~json.load`.\n"
    assert read_one(tmp_path, "a.rst", text) == [("API > `dump`", "`dump(obj, indent=2)`\n\nCalls `load`.")]


def test_a_role_in_markdown_reads_as_it_does_in_restructuredtext(tmp_path):
    text = "Press {guilabel}`Save` to call {py:func}`~json.dump`."
    assert read_one(tmp_path, "a.md", text) == [("", "Press Save to call `dump`.")]


def test_links_are_absolute_and_a_table_of_contents_goes(tmp_path):
    text = "- [One](#one)\n- [Two](#two)\n\n## One { #first }\nSee [setup](../b.md#go) or [this](/x 'X')."
    ingest(write(tmp_path, {"guide/a.md": text, "b.md": "B."}), base_url="https://docs.example.com/")
    passage = Passage.objects.get(heading="One", fragment="first", position=0)
    assert passage.text == "See [setup](https://docs.example.com/b#go) or [this](https://docs.example.com/x)."


@pytest.mark.parametrize(
    "markup",
    [
        "{* ../gone.py hl[1] *}",
        '--8<-- "gone.md"',
        "The limit is {{ max }} files.",
        "The limit is {MAX} files.",
        "::: lantern.client\n    options:\n      members: true",
        "{% if pro %}\nUp to 50.\n\nOr so.\n{% else %}\nUp to 5.\n{% endif %}",
        "It costs {{< price pro >}} a month.",
        "It costs <Price plan='pro' /> a month.",
        "<Fields rows={[{a: [{b: [{c: {d: '<x> }'}}]}]}]} />",
        "```{autoclass} Client\n```",
    ],
)
def test_what_cannot_be_resolved_is_reported_each_time_and_never_stored(tmp_path, markup):
    write(tmp_path, {"a.mdx": f"Before.\n\n{markup}\n\nAfter."})
    for _run in range(2):
        assert [where for where, _what in ingest(tmp_path).omissions] == ["a.mdx"]
    assert sections() == [("", "Before.\n\nAfter.")]


def test_markup_that_is_written_about_stays(tmp_path):
    text = 'Type {{name}}, `{{ max }}` or `--8<-- "a"`.\n\n```\n<Tabs>\n{% if x %}\n::: tip\n```'
    assert read_one(tmp_path, "a.md", text) == [("", text)]


def test_raw_text_stays_as_it_is_written(tmp_path):
    text = "Type {% raw %}{{ name }}{% endraw %} in the box."
    assert read_one(tmp_path, "a.md", text) == [("", "Type {{ name }} in the box.")]


def test_an_article_in_a_table_loses_the_sentence_that_cannot_be_resolved(tmp_path):
    rows = "Title,Body\nPrices,Pro is monthly. It costs {{< price pro >}}."
    assert read_one(tmp_path, "a.csv", rows) == [("Prices", "Pro is monthly.")]


@pytest.mark.parametrize(
    ("top", "kept"),
    [
        ("---\ntitle: Limits\n---", ""),
        ("+++\n[params]\nmax = 5\n+++", ""),
        ('{\n"title": "Limits"\n}', ""),
        ("---\nBetween two rules.\n\n---", "Between two rules.\n\n"),
    ],
)
def test_front_matter_is_not_text_and_text_between_rules_is(tmp_path, top, kept):
    assert read_one(tmp_path, "a.md", f"{top}\n\nUp to 5.") == [("", f"{kept}Up to 5.")]


def test_a_themes_template_is_no_page(tmp_path):
    summary = ingest(
        write(tmp_path, {"a.html": '{% extends "base.html" %}Hi', "b.html": "<pre>{% block a %}</pre>"})
    )
    assert (summary.new, summary.skips[0][0]) == (1, "a.html")


@pytest.mark.parametrize(
    ("name", "text"), [("a.md", "#\xa0A\n\n\x1b[1m1. Go.\x1b[0m"), ("a.adoc", "=\xa0A\n\n.\xa0Go.")]
)
def test_pasted_spaces_and_colours_do_not_hide_markup(tmp_path, name, text):
    assert read_one(tmp_path, name, text) == [("A", "1. Go.")]


def test_a_directives_text_may_begin_on_its_next_line(tmp_path):
    text = ".. deprecated:: 3.9\n   :class:`list` replaces it."
    assert read_one(tmp_path, "a.rst", text) == [("", "Deprecated since version 3.9: `list` replaces it.")]


def test_a_placeholder_is_not_taken_for_a_tag(tmp_path):
    assert read_one(tmp_path, "a.md", "Set <title> to <Name>.\n\nDone.") == [
        ("", "Set `<title>` to <Name>.\n\nDone.")
    ]
