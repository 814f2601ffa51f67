"""The everyday vocabulary of product support. It knows no product."""

# ruff: noqa: SIM905


def _rows(text: str) -> list[list[str]]:
    return [line.split() for line in text.strip().splitlines()]


# The first word of a row stands for the rest, in both languages.
SYNONYMS = _rows("""
support available availability offer provide include compatible come 対応 サポート 提供 搭載 含む
use usable utilize 使用 利用 使う 使える 用いる
require need necessary mandatory 必要 必須
allow permit 許可
limit maximum max cap quota 上限 最大 制限 限度 最長
minimum min 下限 最小 最低 最短
price cost fee charge pricing pay paid payment bill billing 料金 価格 費用 値段 課金 支払い 支払う 請求
member user person people seat participant メンバー ユーザー 人 人数
administrator admin 管理者
keep kept retain retention store preserve 保持 保存 保管
memory ram メモリー
storage ストレージ 容量
size large big サイズ
delete remove erase purge deletion removal 削除 消去 消える
cancel cancellation terminate 解約 キャンセル
refund refundable 返金 払い戻し
expire expiry expiration valid validity 期限 失効
change modify edit alter 変更 編集
create make made 作成 作る
start begin began launch 開始 始める 始まる
end finish 終了 終わる
choose chosen select pick click press tap 選択 選ぶ クリック タップ 押す
restore recover 復元
respond response reply
request call リクエスト
show shown display 表示
send sent 送信 送る
receive get 受信 受け取る
buy bought purchase 購入 買う
enable activate 有効
login signin ログイン サインイン
setting configuration configure preference 設定
default デフォルト 既定 初期
automatic automatically auto 自動
manual manually 手動
trial トライアル 試用 体験
hold held contain fit
period duration 期間
fix solve resolve 解決 直る
update upgrade 更新 アップデート
free フリー 無料
pro プロ
starter スターター
""")

# Ways to say a word of the rows above without using it.
PHRASES = {
    "login": r"\b(?:log|sign)(?:s|ged|ed|ging|ing)?[ -]in\b",
    "timeout": r"\btime[sd]? out\b",
    "limit": r"\bup to(?= \W?\d)|\bat most\b|(?:(?<=[b人名件個台回字ト])|(?<=\d))まで",
    "minimum": r"\bat least\b",
    "expire": "有効期[限間]",
    "price": r"[$¥€£](?=\d)|(?<=[\d万千])円",
}

# Nouns that work as units: "200 members" is not "200 projects".
COUNTED = (
    "member administrator guest project group workspace file request message character device retry"
    " ゲスト プロジェクト グループ ワークスペース ファイル リクエスト メッセージ"
)

OPPOSITES = [
    pair.split("/")
    for pair in """
    earlier/later, true/false, start/end, increase raise/decrease reduce, higher/lower, faster/slower,
    larger longer/smaller shorter, older/newer, limit/minimum, automatic/manual, public/private,
    ascending/descending, upload/download, import/export, accept/reject, always/sometimes rarely,
    permanent/temporary temporarily, 増加 増える/減少 減る, 前 手前/後, 上/下, 左/右, 高い/低い, 内/外,
    アップロード/ダウンロード, インポート/エクスポート
    """.split(",")
]

# Words with a negation built in, spelled out so that "optional" and "not required" read alike.
NEGATIVE_WORDS = {
    r"un(?=(?:availab|support|limited|encrypted|chang|necessar|usable|restricted|affected))": "not ",
    r"non-?(?=refundable|transferable)": "not ",
    r"im(?=possible)|in(?=compatible)": "not ",
    r"optional(?:ly)?\b": "not required",
    r"(?:disabled?|deactivated?|(?:turned|switched) off|off(?= by default))\b": "not enabled",
    r"(?:(?:turned|switched) on|on(?= by default))\b": "enabled",
    r"(?:prohibited|forbidden|disallowed)\b": "not allowed",
    r"exclude[sd]?\b": "not include",
    r"(?:free of charge|for free|(?<=is )free|(?<=are )free)\b(?! (?:plan|tier|trial|to)\b)": "no charge",
}
NEGATIVE_WORDS_JA = {
    "不要": "必要ない",
    "任意(?!の)": "必要ない",
    "不可能|不可(?![欠逆視能])": "できない",
    "[非未](?:対応|サポート)|サポート(?:対象)?外": "対応しない",
    "対象外": "対象でない",
    "無効": "有効でない",
    "(?<![ァ-ー])オフ(?![ァ-ー])": "有効でない",
    "(?<![ァ-ー])オン(?![ァ-ー])": "有効",
    "無制限": "制限ない",
    "(?:無料|無償)(?=で|と|に|$|。)": "料金ない",
    "有料(?=で|と|に|$|。)": "料金",
    "禁止": "許可しない",
    "非推奨": "推奨しない",
}

# Words that claim nothing, or whose meaning is read elsewhere: as a negation, a bound or a scope.
FILLERS = """
    able above across actually already also approximately around below besides cannot
    currently due especially further furthermore generally hence however indeed instead just least
    like many meanwhile moreover most never no none not nothing now off often one only others otherwise out
    overall plan please possible roughly same simply specifically themselves therefore tier total typically
    unable under unfortunately unless up usually various version well whereas without yes yourself
    場合 可能 出来る 以下 以上 以内 未満 以降 月額 年額 一方 具体的 一般的 基本的 主に 特に 例えば 更に
    及び 又は 様々 現在 実際 最も 非常 プラン バージョン 程度 無い 無し 約 際 為 性
    1つ 1回あたり 1回につき 1日おき 一度 度 いくら いくつ 名 件 個 万
"""

# Words that fit any subject.
GENERAL_WORDS = """
    add additionally allow always app apply ask back become best better call case certain change check choose
    complete consider continue correct current day describe detail different down ensure example exist explain
    feature finalize find first follow general get give go good handle happen help important information
    involve issue keep key kind know last list long look main make mean method name need new next normal
    number option part person place point problem proceed process product purpose put question reason refer
    related require right run say see service set show specific start step support sure take taken tell term
    common similar thing time try two type understand use want way window work
    方法 必要 利用 理由 意味 内容 説明 確認 対応 関係 種類 手順 特徴 目的 問題 場所 存在 重要 結果 時 事 方
    中 上 下 前 後 間 他 点 行う 言う 呼ぶ 見る 思う 知る 持つ 出る 入る 分かる 良い 多い 考える 得る
    ステップ プロセス ポイント 従う 沿う 参考 要因 対策 効果 効率 適切 大切 仕組み
"""

# What costs the most when it is invented, and takes one word to say.
PROMISES = """
    refund guarantee discount coupon voucher credit compensate compensation reimburse waive warranty
    complimentary lifetime trial 保証 割引 クーポン 補償 賠償 免除
"""
