"""The guide of a made-up web framework, in English and Japanese."""

PAGES = {
    "en/about/faq": """# Frequently asked questions

## What license does Kite use?

Kite is free software, released under the MIT License.

## What browsers does Kite support?

Kite supports every browser that implements ES2020.

## Who maintains Kite?

A small team of volunteers maintains it.
""",
    "en/guide/formulas": """# Formulas

A formula derives a value from other state. Its result is cached until that state changes.
""",
    "en/guide/observers": """# Observers

An observer runs a callback when state changes. It can also follow a formula.
""",
    "ja/about/faq": """# よくある質問

## Kite のライセンスは何ですか？

Kite は MIT ライセンスで公開されている無料のソフトウェアです。

## Kite はどのブラウザーをサポートしていますか？

Kite は ES2020 を実装したすべてのブラウザーをサポートしています。

## Kite は誰が保守していますか？

少人数のボランティアが保守しています。
""",
    "ja/guide/formulas": """# 数式

数式は、ほかの状態から値を導きます。結果は状態が変わるまでキャッシュされます。
""",
    "ja/guide/observers": """# オブザーバー

オブザーバーは、状態が変わるとコールバックを実行します。数式を監視することもできます。
""",
}


def write_guide(folder):
    for name, text in PAGES.items():
        path = folder / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder
