"""Word lists that search needs before it has seen any document."""

STOP_WORDS = frozenset(
    """
    a about after again all also although am among an and another any anybody anyone anything anyway are
    aren't as at be because been before being between both but by can can't cannot could couldn't did didn't
    do does doesn't doing don't during each either else etc even ever every for from had hadn't has hasn't
    have haven't having he her here hers him his how however i i'd i'll i'm i've if in into is isn't it
    it'll its itself just let may me might mine more much must my myself neither no nor not of on once
    onto or other our ours over own per quite rather really shall she should shouldn't since so some somebody
    someone something still such than that the their theirs them then there these they they're this those
    though through thus to too until upon us versus very via vs was wasn't we we'd we'll we're we've were
    weren't what when where whether which while who whom whose why will with within won't would wouldn't yes
    yet you you'd you'll you're you've your yours
    """.split()  # noqa: SIM905
)

# Forms that the stemmer cannot join: irregular ones, and British spellings.
BASE_FORMS = dict(
    pair.split(":")
    for pair in """
    became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
    came:come children:child chose:choose chosen:choose died:die drawn:draw drew:draw driven:drive
    fell:fall fought:fight forgot:forget forgotten:forget found:find gave:give given:give gone:go goes:go
    got:get grew:grow grown:grow held:hold hidden:hide indices:index kept:keep knew:know known:know led:lead
    lost:lose made:make meant:mean men:man met:meet paid:pay ran:run said:say sang:sing seen:see sent:send
    shown:show sold:sell spent:spend spoke:speak spoken:speak stolen:steal sung:sing taken:take
    taught:teach thrown:throw told:tell took:take went:go women:woman won:win written:write wrote:write
    behaviour:behavior behaviours:behavior catalogue:catalog centre:center centres:center colour:color
    colours:color defence:defense favourite:favorite licence:license licenced:license licences:license
    metre:meter metres:meter programme:program
    """.split()  # noqa: SIM905
)

# Words that fit a question on any subject. A small corpus cannot show that they are common, so we say so.
GENERAL_WORDS = """
    able actually add allow already always app apply around ask available back become best better call
    case change check choose come compare consider correct current currently day describe detail differ
    difference different down exactly example exist explain feature find first general get give go good
    handle happen help include information inside instead issue keep kind know last like list long look lot
    main make many mean method most name need new next normal now number off often okay one only option
    out part people person place point possible problem properly provide purpose put question reason
    receive refer require right run same say see seem service set show start step sure take tell term thing
    think time today try two type under understand up use usually want way well without work
    ok policy product support customer last hour level rule tool information info
    方法 場合 必要 可能 利用 使用 理由 意味 内容 説明 確認 対応 関係 具体 一般 普通 本当 現在 自分 名前
    名称 種類 手順 特徴 原因 目的 問題 場所 仕方 実際 存在 大丈夫 今 時 際 事 方 人 者 中 上 下 前 後 間
    的 等 他 為 点 名 私 僕 使 行 言 呼 見 思 知 持 出 入 来 教 分 違 良 多 大 作 考 関 対 得 受 取 付
    合 起 当 指 含 用 答 一 御社 客様 手続 正体 条件 時間 期間 範囲 対策 規則 技術 仕組 一般的 具体的
    サポート ポリシー サービス 以下 以上 主 最 別 頃 詳 詳細 簡単 意 何
"""

# Kana that only join or inflect words. What is left of a run of hiragana is a word, such as ひらがな.
JAPANESE_GRAMMAR = """
    について において における によって により による として という といった に関して ください いただけ
    いただき いただく でしょう ましょう ません でした ました ます です だった である ある あり あっ いる
    いま いた いて いけ いく
    いない ない なかっ なく なけれ なる なり なっ なら する すれ すべき べき させ され して
    した しま しな しよう せず できる できな できま でき られ れる れた れて れば たい たく たら たり ため
    こと もの とき ところ よう ほう ほど くらい ぐらい だけ しか など から まで より ので のに けど けれど
    ながら つまり また まだ もう これ それ あれ どれ この その あの どの ここ そこ どこ いつ だれ なに
    なん なぜ どう どんな どちら いくら いくつ そう こう いう いい いっ よい よろしい やる やり やっ おり
    おく みる みた くる くれ もらえ もらい しまう しまい すべて とても かかる かかり かかっ わか ちょっと
    もっと そして しかし ただし および または さらに ずつ ごと あと なし っ
"""

# Words that askers and help pages commonly use for one another. One group a line.
SYNONYMS = """
    price, cost, fee, charge, $, ¥, 料金, 価格, 値段, 費用, 金額, 月額, 年額
    maximum, max, limit, up to, at most, largest, cap, quota, 上限, 最大, 制限, 最高, 限度, まで
    minimum, minimal, at least, smallest, 下限, 最小, 最低
    refund, money back, reimburse, 返金, 払い戻
    cancel, terminate, unsubscribe, 解約, 退会, キャンセル, 解除
    subscription, plan, contract, 契約, プラン, サブスクリプション
    pay, payment, billing, invoice, 支払, 決済, 請求
    delete, remove, erase, 削除, 消去, 除去
    restore, recover, undelete, 復元, 復旧, 元に戻
    login, log in, sign in, sign-in, signin, log on, ログイン, サインイン
    enable, turn on, activate, switch on, 有効
    disable, turn off, deactivate, switch off, 無効
    change, modify, edit, alter, update, mutate, 変更, 編集, 更新, 修正
    create, make, generate, 作成, 生成
    configure, set up, setup, setting, 設定, セットアップ
    keep, retain, retention, store, preserve, 保存, 保管, 保持
    member, people, user, seat, participant, メンバー, ユーザー, 人数
    expire, valid, expiry, 期限, 失効, 有効期間
    fail, error, 失敗, エラー
    retry, resend, 再送, 再試行, リトライ
    reset, 再設定, リセット, 初期化
    mobile, phone, smartphone, モバイル, スマホ, スマートフォン, 携帯
    benefit, advantage, 利点, メリット, 長所
    drawback, disadvantage, downside, 欠点, デメリット, 短所
    difference, differ, versus, vs, compare, comparison, 違い, 比較, 異な
    recommend, suggest, 推奨, おすすめ, お勧め, オススメ
    show, display, 表示
    start, begin, 開始, 始ま
    stop, end, 停止, 終了
    buy, purchase, 購入
    support, compatible, 対応, サポート
    app, application, アプリ
    admin, administrator, 管理者
    export, download, エクスポート, 出力, 書き出
    size, large, big, サイズ, 容量, 大きさ
"""
