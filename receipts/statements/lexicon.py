"""The everyday vocabulary of product support. It knows no product."""

# ruff: noqa: SIM905

from provenance.text import vocabulary


def _rows(text: str) -> list[list[str]]:
    return [line.split() for line in text.strip().splitlines()]


# The first word of a row stands for the rest, in both languages.
SYNONYMS = _rows("""
support available availability offer provide include compatible come 対応 サポート 提供 搭載 含
use usable utilize 使用 利用 使 用い
require need must necessary mandatory 必要 必須
allow permit let 許可
limit maximum max cap quota 上限 最大 制限 限度 最長
minimum min 下限 最小 最低 最短
price cost fee charge pricing pay payment bill billing 料金 価格 費用 値段 課金 支払 請求
member user person people seat participant メンバー ユーザー ユーザ 利用者 参加者 人数
administrator admin 管理者
customer client 顧客 お客様
keep kept retain retention store preserve 保持 保存 保管
storage ストレージ 容量
size large big サイズ 大きさ
delete remove erase purge deletion removal 削除 消去
cancel cancellation terminate 解約 キャンセル
refund refundable 返金 払い戻
expire expiry expiration valid validity 有効期限 有効期間 期限 失効
change modify edit alter 変更 編集
create make 作成 作
add introduce 追加
extra additional
start begin began launch 開始 始
end finish 終了 終
release ship リリース 発売
choose select pick 選択 選
click press tap クリック タップ 押
show display 表示
send sent 送信 送
receive get 受信 受取
buy purchase 購入 買
enable activate 有効
login signin ログイン サインイン
setting configuration configure preference 設定
default デフォルト 既定 初期値
automatic automatically auto 自動
manual manually 手動
trial トライアル 試用 お試し 体験
upload アップロード
download ダウンロード
export エクスポート 書出
import インポート
file ファイル
attachment attach 添付
group グループ
project プロジェクト
workspace ワークスペース
account アカウント
password パスワード
token トークン
session セッション
backup バックアップ
log ログ
data データ
message メッセージ
email mail メール
phone telephone 電話
request call リクエスト 呼び出
timeout タイムアウト
retry リトライ 再試行
encrypt encryption 暗号化
character 文字
device デバイス 端末
server サーバー サーバ
browser ブラウザー ブラウザ
app application アプリ アプリケーション
offline オフライン
invoice 請求書
invite invitation 招待
guest ゲスト
port ポート
link リンク
history 履歴
notification notify 通知
restore recover 復元
license licence ライセンス
uptime 稼働率
discount 割引
maintenance メンテナンス
error エラー
hold contain fit
period duration 期間
respond response reply 返信 応答
fix solve resolve 解決 直
update upgrade 更新 アップデート
free フリー 無料
pro プロ
team チーム
business ビジネス
enterprise エンタープライズ
standard スタンダード
basic ベーシック
premium プレミアム
starter スターター
""")

# Ways to say a word of the rows above without using it.
PHRASES = {
    "login": r"\b(?:log|sign)(?:s|ged|ed|ging|ing)?[ -]in\b",
    "timeout": r"\btime[sd]? out\b",
    "limit": r"\bup to(?= \W?\d)|\bat most\b|(?:(?<=[b人名件個台回字ト])|(?<=\d))まで",
    "minimum": r"\bat least\b",
    "price": r"[$¥€£](?=\d)|(?<=[\d万千])円",
}

# Nouns that work as units: "200 members" is not "200 projects".
COUNTED = frozenset(
    "member administrator guest project group workspace file request message character device retry".split()
)

# In each row, the words left of the slash are the opposite of those on its right.
OPPOSITES = _rows("""
before earlier / after later
true / false
start / end
increase raise / decrease reduce
higher / lower
faster / slower
larger longer / smaller shorter
older / newer
limit / minimum
automatic / manual
public / private
synchronous synchronously / asynchronous asynchronously
ascending / descending
upload / download
import / export
accept / reject
always / sometimes rarely
permanent permanently / temporary temporarily
以前 / 以降 以後
増加 増 / 減少 減
前 手前 / 後
上 / 下
左 / 右
高 / 低
内 / 外
""")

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
    "[非未](対応|サポート)|サポート(?:対象)?外": "対応しない",
    "対象外": "対象でない",
    "無効": "有効でない",
    "無制限": "制限ない",
    "(?:無料|無償)(?=で|と|に|$|。)": "料金ない",
    "有料(?=で|と|に|$|。)": "料金",
    "禁止": "許可しない",
    "非推奨": "推奨しない",
}

STOP_WORDS = vocabulary.STOP_WORDS | frozenset(
    """
    able above across actually additionally already approximately aren around basically below besides
    couldn currently d didn doesn don done down due e edition eg especially further furthermore g
    generally hadn hasn haven hence ie indeed instead isn least like ll m many meanwhile moreover most
    never none nothing now off often one only others otherwise out overall plan please possible re
    roughly s same shouldn simply specifically t themselves therefore tier total typically unable under
    unfortunately unless up usually various ve version wasn well weren whereas without won wouldn
    yourself
    """.split()
)
STOP_WORDS_JA = frozenset(
    """
    場合 可能性 可能 出来 以下 以上 以内 未満 以降 一度 月額 年額 下さ 一方 具体的 一般的 基本的 主に 特に
    例え 更に 及び 又は 様々 現在 結果 実際 最も 非常 重要 大切 プラン バージョン 程度 無い 無し 何 教え
    """.split()
)
